// steps: reverse i
// calls: k(3, m, m + 3, (int[]){9, -99, 40}) | k(3, m, m + 3, (int[]){9, 0, 40}) | k(2, m + 3, m, (int[]){4, 3}) | k(1, m, 0, (int[]){-1})
void k(int n, double *y, const double *x, const int *at) {
  int i = 0;
  while (i < n) {
    if (at[i] < 0)
      goto skip;
    y[i] += x[at[i]];
  skip:
    y[i] *= 2;
    i++;
  }
}
