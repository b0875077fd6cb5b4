// steps: interchange i j
// calls: k(2, (int[]){1, 0}, (double *[]){m}) | k(2, (int[]){1, 1}, (double *[]){m, m + 1})
void k(int n, const int *keep, double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      if (keep[i])
        rows[i][j] = 10 * i + j;
}
