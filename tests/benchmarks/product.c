// A plain matrix product for scripts/peers: its seconds go to standard output, and a checksum to
// standard error. With USE_BLAS, the BLAS computes it.

#define _POSIX_C_SOURCE 200112L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef USE_BLAS
#include <cblas.h>
#endif

#ifndef SIZE
#define SIZE 1200
#endif

__attribute__((noinline)) static void product(int n, double C[restrict n][n],
                                              double A[restrict n][n], double B[restrict n][n]) {
#ifdef USE_BLAS
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A[0], n, B[0], n, 1, C[0], n);
#else
  int i, j, k;
#pragma scop
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
#pragma endscop
#endif
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void* matrix(int seed) {
  void* memory = NULL;
  if (posix_memalign(&memory, 64, sizeof(double[SIZE][SIZE])) != 0)
    exit(1);
  double* elements = memory;
  for (long at = 0; at < (long)SIZE * SIZE; at++)
    elements[at] = (double)((at * seed + at / SIZE) % 101) / 64;
  return memory;
}

int main(void) {
  double (*C)[SIZE] = matrix(3);
  double (*A)[SIZE] = matrix(5);
  double (*B)[SIZE] = matrix(7);
  const double start = now();
  product(SIZE, C, A, B);
  printf("%.6f\n", now() - start);

  double sum = 0;
  for (int row = 0; row < SIZE; row++)
    for (int column = 0; column < SIZE; column++)
      sum += C[row][column] * ((row + 2 * column) % 7 - 3);
  fprintf(stderr, "%.3f\n", sum);
  free(C);
  free(A);
  free(B);
  return 0;
}
