// Triangular solver: forward substitution solves L X = B in place, for m right-hand sides.
void trisolve(int n, int m, double L[n][n], double B[n][m]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++)
        B[i][j] -= L[i][k] * B[k][j];
      B[i][j] /= L[i][i];
    }
}
