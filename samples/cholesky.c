// Cholesky factorisation: triangular loops turn a positive definite matrix into its factor L.
#include <math.h>

void cholesky(int n, double A[n][n]) {
  for (int k = 0; k < n; k++) {
    A[k][k] = sqrt(A[k][k]);
    for (int r = k + 1; r < n; r++)
      A[r][k] /= A[k][k];
    for (int j = k + 1; j < n; j++)
      for (int i = j; i < n; i++)
        A[i][j] -= A[i][k] * A[j][k];
  }
}
