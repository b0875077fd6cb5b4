// steps: reverse i
// calls: m[0] = k(3, (int[]){-2147483647, 2147483647, 2147483647})
static int plus(int a, int b) { return a + b; }
int k(int n, const int *a) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s = plus(s, a[i]);
  return s;
}
