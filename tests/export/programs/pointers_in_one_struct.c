// steps: reverse i
// calls: k(5, &(struct pair){m, m + 9}) | k(5, &(struct pair){m, m + 2}) | k(0, 0)
struct pair {
  double *from, *to;
};
void k(int n, const struct pair *p) {
  for (int i = 0; i < n; i++)
    p->to[i] = p->from[i] + i;
}
