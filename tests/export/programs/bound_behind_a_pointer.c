// steps: interchange i j
// calls: k(3, &(struct shape){4}, (void *)m) | k(0, 0, 0)
struct shape {
  int columns;
};
void k(int n, const struct shape *s, double a[][8]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < s->columns; j++)
      a[i][j] = i - j;
}
