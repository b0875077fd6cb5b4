// steps: reverse i
// calls: k(4, m, 0, 0) | k(4, m, 1, &(struct extra){m + 9}) | k(4, m, 1, &(struct extra){m + 1})
struct extra {
  double *shift;
};
void k(int n, double *a, int use, const struct extra *e) {
  for (int i = 0; i < n; i++)
    a[i] += use ? e->shift[i] : 2;
}
