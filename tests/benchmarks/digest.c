// Stands in for fprintf, under -Dfprintf=digest, in a program that prints millions of results one
// at a time, as PolyBench does. It prints a checksum for each block of them, so that scripts/peers
// can compare results in every timed run.

#undef fprintf

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { blockSize = 16384 };

static double sum;
static int count;

__attribute__((destructor)) static void endBlock(void) {
  if (count > 0)
    fprintf(stderr, "%.9e\n", sum);
  sum = 0;
  count = 0;
}

// No term is negative, so that rounding stays small beside the sum. Sign and place still count.
static void add(double value) {
  sum += (fabs(value) + value / 2) * (1 + count % 13);
  if (++count == blockSize)
    endBlock();
}

int digest(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char* conversion = format[0] == '%' ? format + strspn(format, "%0123456789.") : "";
  if (strcmp(conversion, "f ") == 0 || strcmp(conversion, "lf ") == 0) {
    add(va_arg(arguments, double));
  } else if (strcmp(conversion, "d ") == 0) {
    add(va_arg(arguments, int));
  } else if (strcmp(format, "\n") != 0) {
    endBlock();
    vfprintf(stream, format, arguments);
  }
  va_end(arguments);
  return 0;
}
