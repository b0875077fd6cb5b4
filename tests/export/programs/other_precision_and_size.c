// steps: interchange j i; parallel i
// built: -DSINGLE -DSIDE=7 -DTWICE
// calls: static real a[SIDE][SIDE]; a[SIDE - 1][0] = 0.1; m[0] = k(a) + a[SIDE - 1][0]
#ifndef SIDE
#define SIDE 5
#endif
#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif
#ifdef TWICE
#define STEP(x) (x) = (x) * 2 + third
#else
#define STEP(x) (x) += third
#endif
double k(real a[SIDE][SIDE]) {
  const real third = a[SIDE - 1][0] / 3;
  for (int j = 0; j < SIDE; j++)
    for (int i = 0; i < SIDE; i++)
      STEP(a[i][j]);
  return third;
}
