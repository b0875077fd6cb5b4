// steps: skew x t 1; tile t 2 4
// calls: struct grid g = {20, m, m + 50}; k(&g, 5); g.now[3] = 0 | struct grid g = {20, m, m + 50}; k(&g, 4); g.next[3] = 0 | struct grid g = {20, m, m + 1}; k(&g, 3) | struct grid g = {0, m, m + 9}; k(&g, 1); *g.now = 0 | k(0, 0)
struct grid {
  int n;
  double *now, *next;
};
void k(struct grid *g, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < g->n - 1; x++)
      g->next[x] = (g->now[x - 1] + g->now[x + 1]) / 2;
    double *old = g->now;
    g->now = g->next;
    g->next = old;
  }
}
