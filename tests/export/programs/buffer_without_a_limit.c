// steps: pack b i
// calls: k(20, 1L << 47, m, m + 100) | k(20, 3, m, m + 100)
void k(int n, long limit, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n && j < limit; j++)
      a[i] += b[j] * i;
}
