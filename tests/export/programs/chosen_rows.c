// steps: interchange i v
// calls: static const int at[] = {2, 0, 1}; k(3, 5, at, m, m + 100) | static const int at[] = {2, 0, 1}; k(3, 5, at, m, m + 14) | static const int at[] = {2, 0, 1}; k(3, 5, at, m + 14, m)
// The guard looks at the two ends of each row that the data choose, and they alone overlap here.
void k(int n, int w, const int *at, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int v = 0; v < w; v++)
      y[i * w + v] += x[at[2 - i] * w + v];
}
