// steps: interchange y x
// calls: m[0] = k(3, 4, m, m + 50) | m[0] = k(3, 4, m + 1, m) | m[0] = k(0, 4, m, m + 9)
long k(int h, int w, double *a, double *b) {
  struct cursor {
    double *to, *from;
  } at = {a, b};
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++)
      at.to[x] = at.from[x] + y;
    at.to += w;
    at.from += 7;
  }
  return (at.to - a) * 100 + (at.from - b);
}
