// steps: parallel i
// flags: -frounding-math
// calls: k(64, m) | k(64, m); fesetround(FE_UPWARD); k(64, m); fesetround(FE_TONEAREST)
#include <fenv.h>
void k(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = a[i] / 3;
}
