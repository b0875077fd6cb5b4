// Vector pipeline: three passes over long vectors, which fusion turns into one.
void pipeline(int n, double a, const double *x, double *y, double *z, double *w) {
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + y[i];
  for (int j = 0; j < n; j++)
    z[j] = y[j] * y[j] - x[j];
  for (int k = 0; k < n - 1; k++)
    w[k] = z[k + 1] - z[k];
}
