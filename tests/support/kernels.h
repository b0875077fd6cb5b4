#pragma once

// Small kernels whose dependences can be worked out by eye.

namespace espalier::test::kernels {

/// Distance (1, -1).
inline constexpr const char* diagonal = R"(void f(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1] + 1;
})";

/// Distances (1, 0) and (0, 1).
inline constexpr const char* sweep = R"(void f(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      A[i][j] = A[i - 1][j] * 0.5 + A[i][j - 1] * 0.25;
})";

/// Distances (1, -5, 0) and (0, 1, -3).
inline constexpr const char* steep = R"(void f(int n, double A[n][n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 5; j++)
      for (int k = 0; k < n - 3; k++)
        A[i][j][k] = A[i - 1][j + 5][k] * 0.5 + A[i][j - 1][k + 3] * 0.25;
})";

inline constexpr const char* product =
    R"(void f(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
})";

/// The second loop reads three ahead of the first, and the third from its far end.
inline constexpr const char* chain =
    R"(void f(int n, double A[n], double B[n], double C[n], double D[n]) {
  for (int i = 0; i < n; i++)
    B[i] = A[i] * 2;
  for (int j = 0; j < n - 3; j++)
    C[j] = B[j + 3];
  for (int k = 0; k < n; k++)
    D[k] = B[n - 1 - k];
})";

inline constexpr const char* relaxation = R"(void f(int m, int n, double A[n], double B[n]) {
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++)
      B[i] = (A[i - 1] + A[i + 1]) / 2;
    for (int j = 1; j < n - 1; j++)
      A[j] = (B[j - 1] + B[j + 1]) / 2;
  }
})";

/// Each row has its own sum.
inline constexpr const char* localSum = R"(void f(int n, double A[n][n], double x[n]) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      s += A[i][j];
    x[i] = s;
  }
})";

/// The rows share the sum, whose last value is returned.
inline constexpr const char* sharedSum = R"(double f(int n, double s, double A[n][n], double x[n]) {
  for (int i = 0; i < n; i++) {
    s = 0;
    for (int j = 0; j < n; j++)
      s += A[i][j];
    x[i] = s;
  }
  return s;
})";

inline constexpr const char* scratchRow = R"(void f(int n, double A[n][n], double row[n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = A[i][j] * 2;
    for (int k = 0; k < n; k++)
      A[i][k] = row[n - 1 - k];
  }
})";

inline constexpr const char* offset = R"(void f(int n, int k, double *A) {
  for (int i = 0; i < n; i++)
    A[i + k] = A[i] / 2;
})";

inline constexpr const char* invariant =
    R"(void f(int n, int m, int edge, double A[n][m], double x[n], double y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < m; j++) {
      y[i] = x[i] * 3;
      A[i][j] = A[i][j] * y[i] + x[i];
      if (edge > 0)
        A[i][j] = -A[i][j];
    }
})";

inline constexpr const char* counts =
    R"(void f(int n, int A[n][n], int rows[n], int columns[n], int most[1]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      rows[i] += A[i][j] & 7;
      columns[j] = columns[j] + (A[i][j] & 3);
      most[0] = A[i][j] > most[0] ? A[i][j] : most[0];
    }
})";

} // namespace espalier::test::kernels
