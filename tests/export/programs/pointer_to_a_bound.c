// steps: reverse i
// calls: count = 4; k((int[4]){0}); m[0] = count | count = 4; k(&count); m[0] = count
int count;
void k(int *out) {
  for (int i = 0; i < count; i++)
    out[i] = i;
}
