// steps: parallel i
// calls: k(9, m) | k(-2147483647 - 1, m)
void k(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] = i;
}
