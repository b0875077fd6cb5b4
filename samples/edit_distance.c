// Edit distance: a dynamic program in which only the cells of one anti-diagonal are independent.
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void edit_distance(int n, int m, const char s[n], const char t[m], int D[n + 1][m + 1]) {
  for (int r = 0; r <= n; r++)
    D[r][0] = r;
  for (int c = 1; c <= m; c++)
    D[0][c] = c;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      D[i][j] = MIN(MIN(D[i - 1][j], D[i][j - 1]) + 1, D[i - 1][j - 1] + (s[i - 1] != t[j - 1]));
}
