// steps: interchange y x
// calls: k(9, 7, m, m + 200) | k(1, 3, m, m + 1) | k(-2, -3, m, m + 9)
void k(int h, int w, double *a, const double *b) {
  const int oh = (h - 3) / 2 + 1, ow = (w - 3) / 2 + 1;
  for (int t = 0; t < 2; t++) {
    for (int i = 0; i < h * w; i++)
      a[i] *= 2;
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        a[y * w + x] += y;
    for (int at = 0; at < w * oh * ow; at++)
      a[0] += b[at];
  }
}
