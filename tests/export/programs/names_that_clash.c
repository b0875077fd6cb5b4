// steps: tile i 64 64; pack b i; parallel i_tile
// calls: k(9, (void *)m, (void *)(m + 100)); m[0] += abs + i_tile + b_pack
#define i_tile 3
#define b_pack 4
static const int abs_value = 1;
#define abs abs_value
#ifdef __clang__
__attribute__((noinline))
#endif
void k(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[j][i];
}
