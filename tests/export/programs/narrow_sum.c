// steps: parallel i
// calls: m[0] = k(90, m, m + 100)
int k(int n, double *x, double *y) {
  signed char sum = 0;
  for (int i = 0; i < n; i++) {
    sum += (signed char)(5 * x[i]);
    y[i] = x[i];
  }
  return sum;
}
