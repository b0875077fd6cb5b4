// steps: reverse i; parallel i
// calls: m[0] = k(4, (int[]){-2147483647, -1, 2147483647, 2147483647})
int k(int n, const int *v) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total = total + v[i];
  return total;
}
