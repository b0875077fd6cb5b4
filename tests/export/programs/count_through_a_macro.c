// steps: parallel i
// calls: int h[3] = {0}; k(5, (int[]){2, 0, 2, 1, 2}, m, h); m[0] = h[2]
#define BUMP(x) ((x)++)
void k(int n, const int *restrict bin, const double *restrict v, int *restrict h) {
  for (int i = 0; i < n; i++)
    if (v[i] > 1)
      BUMP(h[bin[i]]);
}
