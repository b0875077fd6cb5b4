// steps: reverse i
// calls: k(2, (struct pair *)m, (struct pair *)m + 3, (int[]){9, 0, 40, 1}) | k(2, (struct pair *)m, (struct pair *)m + 3, (int[]){9, -2, -3, 1}) | k(0, 0, 0, 0)
struct pair {
  double x, y;
};
void k(int n, struct pair *y, const struct pair *x, const int *at) {
  for (int i = 0; i < n; i++) {
    struct pair ends[2] = {x[at[2 * i]], x[at[2 * i + 1]]};
    y[i].x = ends[0].x + ends[1].y;
    y[i].y = ends[1].x;
  }
}
