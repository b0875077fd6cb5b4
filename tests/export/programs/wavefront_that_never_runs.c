// steps: wavefront i; split-edges /0:0
// calls: k(6, 5, (void *)m) | k(-2147483647 - 1, 2147483647, 0)
void k(int rows, int columns, double a[][8]) {
  for (int i = 0; i < rows; i++)
    for (int j = columns - 1; j >= 0; j--)
      a[i][j] += i;
}
