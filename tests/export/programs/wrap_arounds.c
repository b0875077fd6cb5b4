// steps: reverse i
// calls: k(20, m, m + 20) | k(20, m, m + 19) | k(20, m + 19, m)
// Subscripts that wrap around stay below their divisor, so the guard needs no scan.
void k(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    int left = (i + n - 1) % n;
    y[i] = x[left] - x[(i + 1) % n];
  }
}
