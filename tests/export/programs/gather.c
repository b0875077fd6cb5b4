// steps: reverse i
// calls: k(3, m, m + 3, (int[]){9, 0, 40}) | k(3, m, m + 3, (int[]){9, -3, 40}) | k(0, 0, 0, 0)
void k(int n, double *y, const double *x, const int *at) {
  for (int i = 0; i < n; i++) {
    const int from = at[i];
    y[i] += x[from];
  }
}
