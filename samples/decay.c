// Row decay: one factor is computed again for every column, until you hoist it.
#include <math.h>

void decay(int n, int m, double rate[n], double factor[n], double A[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      factor[i] = exp(-rate[i] * rate[i]);
      A[i][j] *= factor[i];
    }
}
