// steps: interchange j i
// built: -DTRACE -DLIMITED
// calls: k(4, (void *)m); m[0] += traced
int traced;
#ifdef TRACE
#define NOTE(what) traced += (what)
#else
#define NOTE(what)
#endif
#ifdef LIMITED
enum { first = 1 };
#else
enum { first = 0 };
#endif
void k(int n, double a[n][n]) {
  for (int j = first; j < n; j++) {
    for (int i = 0; i < n; i++) {
      NOTE(i);
      a[i][j] += j;
    }
  }
}
