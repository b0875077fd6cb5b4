// steps: pack b i; parallel i
// calls: k(20, m, m + 100) | k(20, m, m + 3)
// flags: -std=gnu11
inline __attribute__((always_inline)) void k(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i] += b[j] * i;
}
