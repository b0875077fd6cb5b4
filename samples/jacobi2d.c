// Jacobi stencil: two sweeps over a grid in each time step, which a shift lets you fuse.
void jacobi2d(int steps, int n, double U[n][n], double V[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        V[i][j] = 0.25 * (U[i - 1][j] + U[i + 1][j] + U[i][j - 1] + U[i][j + 1]);
    for (int k = 1; k < n - 1; k++)
      for (int l = 1; l < n - 1; l++)
        U[k][l] = 0.25 * (V[k - 1][l] + V[k + 1][l] + V[k][l - 1] + V[k][l + 1]);
  }
}
