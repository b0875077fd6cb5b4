// steps: tile i 4 4
// calls: k(6, 2, 5, (void *)m) | k(6, 2147483647, -1UL, (void *)m) | k(6, -2147483647 + 9, 3, (void *)m)
void k(int n, int reach, unsigned long most, double a[][8]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (j - i <= reach && (unsigned long)j <= most)
        a[i][j] = 1;
}
