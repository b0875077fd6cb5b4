// steps: parallel i; expand s; unroll-jam i 3
// calls: k(9, 7, m, m + 100) | k(10, 7, m, m + 100)
void k(int n, int w, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < w; j++) {
      s = s / 2 + x[i * w + j];
      y[i * w + j] = s;
    }
  }
}
