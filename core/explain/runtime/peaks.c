/* Measures what this machine can do at best.

     peaks THREADS BYTES...

   prints the clock in GHz, the GFLOP/s in float and in double, and the GB/s for data of each size,
   which is that of one thread. All threads work at once. Each is timed by its own processor time,
   and keeps its best of several tries, so that other programs do not lower the result. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined __AVX512F__
enum { width = 64, chains = 24 };
#elif defined __AVX__
enum { width = 32, chains = 12 };
#elif defined __aarch64__
enum { width = 16, chains = 24 };
#else
enum { width = 16, chains = 12 };
#endif
enum { tries = 8, max_results = 16 };

typedef float floats __attribute__((vector_size(width)));
typedef double doubles __attribute__((vector_size(width)));

/* clang would otherwise split vectors that are wider than it prefers. */
#ifdef __clang__
#define KERNEL __attribute__((noinline, min_vector_width(8 * width))) static double
#else
#define KERNEL __attribute__((noinline)) static double
#endif
#define UNROLLED _Pragma("GCC unroll 24")

static volatile double half = 0.5;
static __thread volatile double sink;

/* A kernel returns the cycles, operations or bytes of its work. */
typedef double kernel(doubles *data, long count);

KERNEL cycles(doubles *data, long count) {
  long sum = 0, step = count;
  __asm__ volatile("" : "+r"(step));
  for (long round = 0; round < count; round++) {
    UNROLLED for (int link = 0; link < 16; link++) {
      sum += step;
      __asm__ volatile("" : "+r"(sum));
    }
  }
  return 16.0 * count;
}

#define MULTIPLY_AND_ADD(name, vector, element)                                                    \
  KERNEL name(doubles *data, long count) {                                                         \
    const vector factor = (vector){0} + (element)half;                                             \
    vector sums[chains];                                                                           \
    UNROLLED for (int chain = 0; chain < chains; chain++) sums[chain] = factor + (element)chain;   \
    for (long round = 0; round < count; round++) {                                                 \
      UNROLLED for (int chain = 0; chain < chains; chain++) sums[chain] =                          \
          sums[chain] * factor + factor;                                                           \
    }                                                                                              \
    vector all = {0};                                                                              \
    UNROLLED for (int chain = 0; chain < chains; chain++) all += sums[chain];                      \
    for (unsigned lane = 0; lane < width / sizeof(element); lane++)                                \
      sink = all[lane];                                                                            \
    return 2.0 * chains * width / sizeof(element) * count;                                         \
  }
MULTIPLY_AND_ADD(float_operations, floats, float)
MULTIPLY_AND_ADD(double_operations, doubles, double)

/* Several streams keep more loads under way than one does. */
KERNEL reading(doubles *data, long count) {
  doubles sums[8] = {{0}};
  for (long at = 0; at < count / 8; at++) {
    UNROLLED for (int part = 0; part < 8; part++) sums[part] += data[part * (count / 8) + at];
  }
  data[0] = (sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]) * 0;
  return (double)width * count;
}

/* A line that is written counts one and a half times, as it does in the model of the traffic. */
KERNEL updating(doubles *data, long count) {
  UNROLLED for (long at = 0; at < count; at++) data[at] += 1;
  return 1.5 * width * count;
}

KERNEL copying(doubles *data, long count) {
  UNROLLED for (long at = 0; at < count / 2; at++) data[count / 2 + at] = data[at] + 1;
  return 2.5 * width * (count / 2);
}

static pthread_barrier_t together;
static int size_count;
static long sizes[max_results], largest;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Raises `best` to the kernel's rate, in 10^9 a second. */
static void try_kernel(double *best, kernel *work, doubles *data, long count) {
  const double shortest = 0.002;
  pthread_barrier_wait(&together);
  const double start = now();
  double done = 0, spent = 0;
  for (long calls = 1; spent < shortest; calls *= 2, spent = now() - start)
    for (long call = 0; call < calls; call++)
      done += work(data, count);
  if (1e-9 * done / spent > *best)
    *best = 1e-9 * done / spent;
}

static void *measure(void *into) {
  double *result = into;
  doubles *data = aligned_alloc(4096, (largest / 4096 + 1) * 4096);
  if (!data) {
    fputs("there is too little memory\n", stderr);
    exit(1);
  }
  memset(data, 0x3f, largest);
  /* A kernel's tries lie far apart, so that a busy moment spoils only one of them. */
  for (int attempt = 0; attempt < tries; attempt++)
    for (int size = 0; size < size_count; size++) {
      /* The streams must not lie a whole number of pages apart. */
      const long count = sizes[size] / width / 16 * 16 - 16;
      try_kernel(&result[0], cycles, data, 10000);
      try_kernel(&result[1], float_operations, data, 10000);
      try_kernel(&result[2], double_operations, data, 10000);
      try_kernel(&result[3 + size], reading, data, count);
      try_kernel(&result[3 + size], updating, data, count);
      try_kernel(&result[3 + size], copying, data, count);
    }
  return NULL;
}

int main(int argc, char **argv) {
  const int threads = atoi(argv[1]);
  for (; size_count + 2 < argc; size_count++) {
    sizes[size_count] = atol(argv[size_count + 2]);
    largest = sizes[size_count] > largest ? sizes[size_count] : largest;
  }
  double (*results)[max_results] = calloc(threads, sizeof *results);
  pthread_t *team = calloc(threads, sizeof *team);
  pthread_barrier_init(&together, NULL, threads);
  for (int thread = 0; thread < threads; thread++)
    if (pthread_create(&team[thread], NULL, measure, results[thread]) != 0) {
      fputs("a thread did not start\n", stderr);
      return 1;
    }
  for (int thread = 0; thread < threads; thread++)
    pthread_join(team[thread], NULL);
  for (int result = 0; result < 3 + size_count; result++) {
    double sum = 0;
    for (int thread = 0; thread < threads; thread++)
      sum += results[thread][result];
    printf("%g ", result == 0 ? sum / threads : sum);
  }
  return 0;
}
