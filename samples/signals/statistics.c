#include "signals.h"

#include <math.h>

// The channels are taken to have a mean of zero.
void covariance(int moments, int channels, const double *values, double *result) {
  for (int i = 0; i < channels; i++)
    for (int j = 0; j < channels; j++) {
      result[i * channels + j] = 0;
      for (int t = 0; t < moments; t++)
        result[i * channels + j] += values[t * channels + i] * values[t * channels + j];
      result[i * channels + j] /= moments;
    }
}

void strongest_pair(int channels, const double *result, int *first, int *second) {
  double most = -1;
  for (int i = 0; i < channels; i++)
    for (int j = i + 1; j < channels; j++)
      if (fabs(result[i * channels + j]) > most) {
        most = fabs(result[i * channels + j]);
        *first = i;
        *second = j;
      }
}
