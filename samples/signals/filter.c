#include "signals.h"

// Stands in for reading a file: noise, in which every seventh channel follows the one before it.
void record(int moments, int channels, double *values) {
  unsigned state = 1;
  for (long at = 0; at < (long)moments * channels; at++) {
    state = state * 1664525u + 1013904223u;
    values[at] = (state >> 8) / 8388608.0 - 1;
    if (at % channels % 7 == 6)
      values[at] += values[at - 1];
  }
}

// A running mean of each channel.
void smooth(int moments, int channels, double *values, double memory) {
  for (int c = 0; c < channels; c++)
    for (int t = 1; t < moments; t++)
      values[t * channels + c] =
          memory * values[(t - 1) * channels + c] + (1 - memory) * values[t * channels + c];
}
