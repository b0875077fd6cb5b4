// steps: privatize row i; parallel i
// calls: k(5, (void *)m, m + 50)
void k(int n, double a[restrict n][n], double *restrict row) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = a[i][j] * 2;
    for (int c = 0; c < n; c++)
      a[i][c] = row[n - 1 - c];
  }
}
