// steps: skew i t 1; peel t 1
// calls: k(3, 5, m, m + 9)
#define ORDER(a, b) do { double t = (a); (a) = (b); (b) = t; } while (0)
void k(int steps, int n, double *x, double *y) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++)
      if (x[i] + t > y[i])
        ORDER(x[i], y[i]);
}
