// Finds the two channels of a recording that move together most, in all of it and in short windows.
#include "signals.h"

#include <stdio.h>
#include <stdlib.h>

static void report(int start, int moments, int channels, const double *values, double *result) {
  int first, second;
  covariance(moments, channels, values + (long)start * channels, result);
  strongest_pair(channels, result, &first, &second);
  printf("moments %4d to %4d: channels %3d and %3d, covariance %.6f\n", start, start + moments - 1,
         first, second, result[first * channels + second]);
}

int main(int argc, char **argv) {
  const int channels = argc > 1 ? atoi(argv[1]) : 256;
  const int windows = 4, window = 200, moments = windows * window;
  if (channels < 2 || channels > 10000) {
    fprintf(stderr, "usage: signals [CHANNELS], with 2 to 10000 channels\n");
    return 2;
  }
  double *values = malloc(sizeof *values * moments * channels);
  double *result = malloc(sizeof *result * channels * channels);
  if (!values || !result)
    return 1;

  record(moments, channels, values);
  smooth(moments, channels, values, 0.75);
  report(0, moments, channels, values, result);
  for (int w = 0; w < windows; w++)
    report(w * window, window, channels, values, result);
  free(values);
  free(result);
  return 0;
}
