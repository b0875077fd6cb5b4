// steps: reassociate S3; reassociate S5; parallel i
// calls: k(9, m + 9, m) | m[9] = m[10] = -__builtin_inf(); k(2, m + 9, m); m[9] = m[10] = 0; m[0] = m[0] < -1e308 && m[0] * 0 != 0
void k(int n, const double *restrict v, double *restrict out) {
  float top = -__builtin_inff();
  int big = 0;
  long double sum = 0;
  for (int i = 0; i < n; i++) {
    top = v[i] > top ? v[i] : top;
    big += v[i] > 5;
    sum += v[i] > 0;
  }
  out[0] = top;
  out[1] = big;
  out[2] = sum;
}
