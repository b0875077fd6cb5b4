// steps: tile i 2
// built: -fopenmp
// flags: -fno-openmp
// calls: m[9] = k(4, m)
double k(int n, double *a) {
  double t = 5;
#pragma omp parallel for private(t)
  for (int i = 0; i < n; i++) {
    t = i;
    a[i] = t * t;
  }
  return t;
}
