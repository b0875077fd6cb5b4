#ifndef SIGNALS_H
#define SIGNALS_H

// A recording has a row for each moment, and a column for each channel.

void record(int moments, int channels, double* values);
void smooth(int moments, int channels, double* values, double memory);
void covariance(int moments, int channels, const double* values, double* result);
void strongest_pair(int channels, const double* result, int* first, int* second);

#endif
