// steps: parallel i
// calls: world.cells[1][2] = 4; k(3, (void *)m)
struct grid {
  double cells[1100][1100];
} world;
void k(int n, double out[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i][j] = world.cells[i][j] + 1;
}
