/* One function for each kind of input that must run and export after a step. */
#include <stddef.h>
#include <string.h>

#define WIDTH 24
#define MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct { int n, m; double *cells; double scale; } Grid;
struct body { float mass; double speed[3]; };

double table[WIDTH][WIDTH];
static const double weights[2] = {0.25, 0.75};

static int at(int row, int column, int width) { return row * width + column; }
static void exchange(double *a, double *b) { double t = *a; *a = *b; *b = t; }

void fields(Grid *grid, const struct body *bodies) {
  for (int i = 0; i < grid->n; i++)
    for (int j = 0; j < grid->m; j++)
      grid->cells[i * grid->m + j] += grid->scale * bodies[i].mass * bodies[j].speed[j % 3];
}

void rows(size_t n, size_t m, double **A) {
  for (size_t i = 1; i < n - 1; i++)
    for (size_t j = m; j-- > 0;)
      A[i][j] += A[i - 1][j] * weights[j & 1];
}

void global(int n, const int index[WIDTH]) {
  for (unsigned char i = 0; i < MIN(n, WIDTH); i++)
    for (short j = 0; j < WIDTH / 2; j++)
      table[index[i]][j] += i - j;
}

void helpers(int n, double *A, double *B) {
  for (int i = 0; i < n; i++) {
    memcpy(B + i * n, A + i * n, i * sizeof *A);
    for (int j = 0; j < i; j++)
      exchange(&A[at(i, j, n)], &A[at(j, i, n)]);
  }
}

void product(int n, int m, double *A) {
  for (int i = 0; i < n * m; i++) {
    if (A[i] < 0)
      continue;
    A[i] *= i;
  }
}

double results(int n, int m, double A[n][m]) {
  int i, j = -1;
  double sum = 0;
  for (i = 2; i < n; i += 3)
    for (j = m - 1; j >= i; j--)
      sum += A[i][j - i];
  return sum + i + j;
}
