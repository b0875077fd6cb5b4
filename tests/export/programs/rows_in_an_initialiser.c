// steps: reverse e
// calls: k(5, (int[]){3, 1, 4, 1, 5, 9}, m, m + 100) | k(5, (int[]){3, 1, 4, 1, 5, 9}, m, m + 1)
void k(int n, const int *at, const double *x, double *y) {
  for (int e = 0; e < n; e++) {
    double ends[2] = {x[at[e]], x[at[e + 1]]};
    y[e] = ends[1] - ends[0];
  }
}
