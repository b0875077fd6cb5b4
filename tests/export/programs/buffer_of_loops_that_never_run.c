// steps: privatize row r; parallel r
// calls: k(0, 1L << 46, 0, 0) | k(3, 9, m, m + 100)
void k(int h, long w, double *a, double *row) {
  for (int r = 0; r < h; r++) {
    for (long x = 0; x < w; x++)
      row[x] = a[r] * x;
    for (long x = 0; x < w; x++)
      a[r] += row[x];
  }
}
