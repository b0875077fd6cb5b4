// steps: vectorize i
// built: -DLOOSE
// calls: k(37, &(struct range){-3, 5}, m, m + 100) | k(9, &(struct range){0, 1}, m, m + 1) | k(0, 0, 0, 0)
struct range {
  int low, high;
};
#ifdef LOOSE
#define SLACK 2
#else
#define SLACK 0
#endif
static int clamp(int v, int low, int high) {
  if (v < low)
    v = low;
  else if (v > high + SLACK)
    v = high;
  return v;
}
static short narrow(short v) { return v; }
static double rounded(float v, const struct range *r) {
  if (v > 0)
    return clamp(v + 0.5f, r->low, r->high);
  else
    return v / 3;
}
void k(int n, const struct range *r, const double *a, double *b) {
  const struct range own = {-2, 9};
  for (int i = 0; i < n; i++)
    b[i] = clamp(a[i] * 3, -2, 7) + narrow(i * 9000) + rounded(a[i] - 4, r) * own.high;
}
