// steps: reverse i
// calls: k(6, m, 9) | k(6, m, 1)
static double *later(double *p, int by) { return p + by; }
void k(int n, double *restrict a, int by) {
  double *b = later(a, by);
#pragma scop
  for (int i = 0; i < n; i++)
    b[i] = a[i] * 3;
#pragma endscop
}
