// steps: reverse i
// flags: -fwrapv
// calls: k(2, m) | k(40, m)
void k(int n, double *a) {
  for (int i = 0; i < n; i++)
    if (i * 1000000007 > 5)
      a[i] = -1;
}
