/* Is preloaded into a project's run, and serves the probes of probes.cpp. Its files are in the folder
   ESPALIER_CAPTURE.

   It counts the calls of each nest by their shape, and at the end writes PID.shapes, whose lines are
   NEST CALLS THREADS COUNT SIZE... THREADS is negative inside a parallel region, and COUNT is -1 for
   the calls that did not fit in the table.

   If there is a file `plan`, it also records calls. An entry there is NEST COUNT SIZE..., then which
   call of that shape to take, the number of a folder for it, the cap in bytes, and a count of jobs.
   A job is PLACE STORE BYTES RANK and as many FIRST LAST. It writes PLACE.data, and then PLACE.box:
   STORED, the addresses of the first and last element, and the range of the first subscript.

   Each job runs in a copy of the process, so no fault and no change of memory reaches the program.
   Job 0 runs the nest there, to trace the subscripts that depend on data. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in probes.cpp. */
enum request { request_call, request_touch, request_range, request_next, request_put, request_exit };
enum { max_nests = MOST_NESTS, max_sizes = 32, max_rank = 32, max_places = 1024 };
enum { table_size = 2048, max_shapes = 1024, job_seconds = 60 };

struct job {
  long place, store, bytes, rank, first[max_rank], last[max_rank];
};

struct shape {
  long used, calls, threads, count, sizes[max_sizes];
  long wanted, folder, cap, job_count; /* If the plan names it. */
  struct job *jobs;
};

static struct nest {
  struct shape table[table_size];
  long shapes, overflow;
} nests[max_nests];
static const char *folder;
static char busy;

/* What the jobs of one call share. */
static struct findings {
  long room;
  long touched[max_places], least[max_places], most[max_places];
} *findings;

/* In a job's own process. */
static struct job job;
static char job_path[PATH_MAX], buffer[65536];
static long buffered, started, at[max_rank];
static const char *first_address, *last_address;
static int data_file = -1;

static long ask_openmp(const char *name, long otherwise) {
  int (*function)(void) = dlsym(RTLD_DEFAULT, name);
  return function ? function() : otherwise;
}

static struct shape *find_shape(struct nest *nest, long count, const long *sizes) {
  unsigned long hash = 0;
  for (long size = 0; size < count; size++)
    hash = (hash + sizes[size]) * 0x9e3779b97f4a7c15U;
  for (hash >>= 32;; hash++) {
    struct shape *shape = &nest->table[hash % table_size];
    if (shape->used && memcmp(shape->sizes, sizes, count * sizeof *sizes) == 0)
      return shape;
    if (shape->used)
      continue;
    if (nest->shapes == max_shapes)
      return NULL;
    nest->shapes++;
    shape->used = 1;
    memcpy(shape->sizes, sizes, (shape->count = count) * sizeof *sizes);
    return shape;
  }
}

static long number(FILE *plan) {
  long value;
  return fscanf(plan, "%ld", &value) == 1 ? value : -1;
}

static void read_plan(FILE *plan) {
  for (long nest; (nest = number(plan)) >= 0;) {
    long sizes[max_sizes];
    const long count = number(plan);
    for (long size = 0; size < count; size++)
      sizes[size] = number(plan);
    struct shape *shape = find_shape(&nests[nest], count, sizes);
    shape->wanted = number(plan);
    shape->folder = number(plan);
    shape->cap = number(plan);
    shape->jobs = calloc((shape->job_count = number(plan)) + 1, sizeof *shape->jobs);
    for (struct job *next = shape->jobs; next < shape->jobs + shape->job_count; next++) {
      next->place = number(plan);
      next->store = number(plan);
      next->bytes = number(plan);
      next->rank = number(plan);
      for (long d = 0; d < next->rank; d++) {
        next->first[d] = number(plan);
        next->last[d] = number(plan);
      }
    }
  }
  fclose(plan);
}

/* A child that the program forks counts its own calls. */
static void forget_calls(void) {
  busy = 0;
  for (struct nest *nest = nests; nest < nests + max_nests; nest++) {
    for (int slot = 0; nest->shapes > 0 && slot < table_size; slot++)
      nest->table[slot].calls = 0;
    nest->overflow = 0;
  }
}

__attribute__((constructor)) static void start(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/plan", folder = getenv("ESPALIER_CAPTURE"));
  FILE *plan = fopen(path, "r");
  if (plan)
    read_plan(plan);
  pthread_atfork(NULL, NULL, forget_calls);
}

__attribute__((destructor)) static void write_shapes(void) {
  char path[PATH_MAX];
  FILE *file = NULL;
  snprintf(path, sizeof path, "%s/%d.shapes", folder, (int)getpid());
  for (int nest = 0; nest < max_nests; nest++) {
    if (nests[nest].shapes == 0 || (!file && !(file = fopen(path, "a"))))
      continue;
    fprintf(file, "%d %ld 0 -1\n", nest, nests[nest].overflow);
    for (struct shape *shape = nests[nest].table; shape < nests[nest].table + table_size; shape++) {
      if (shape->calls == 0)
        continue;
      fprintf(file, "%d %ld %ld %ld", nest, shape->calls, shape->threads, shape->count);
      for (long size = 0; size < shape->count; size++)
        fprintf(file, " %ld", shape->sizes[size]);
      fputc('\n', file);
    }
  }
  if (file)
    fclose(file);
}

/* Like fork, but the program's handlers and its own waits never see the child. The parent returns
   once the child has ended. */
static int in_child(void) {
  const long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  while (child > 0 && waitpid((pid_t)child, NULL, __WALL) < 0 && errno == EINTR)
    continue;
  return child == 0;
}

/* Returns -1 in the program, and a job's place in the process of that job. */
static long record(const struct shape *shape) {
  char path[PATH_MAX - 32];
  snprintf(path, sizeof path, "%s/%ld", folder, shape->folder);
  /* The first process to get here makes the folder. Its child is a snapshot, which no other thread
     can change between two jobs. */
  if (mkdir(path, 0700) != 0 || !in_child())
    return -1;
  sigset_t none;
  sigemptyset(&none);
  for (int number = 1; number < NSIG; number++)
    signal(number, SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, NULL);
  findings = mmap(NULL, sizeof *findings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  findings->room = shape->cap;
  for (long position = 0; position < shape->job_count; position++)
    if (in_child()) {
      job = shape->jobs[position];
      snprintf(job_path, sizeof job_path, "%s/%ld", path, job.place);
      alarm(job_seconds);
      return job.place;
    }
  _exit(0);
}

static long count_call(struct nest *nest, long count, const long *sizes) {
  while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
    continue;
  struct shape *shape = find_shape(nest, count, sizes);
  const long calls = shape ? ++shape->calls : ++nest->overflow;
  __atomic_clear(&busy, __ATOMIC_RELEASE);
  if (!shape || (calls != 1 && calls != shape->wanted))
    return -1;
  const int cause = errno;
  shape->threads = ask_openmp("omp_get_level", 0) ? -ask_openmp("omp_get_num_threads", 1)
                                                  : ask_openmp("omp_get_max_threads", 1);
  const long place = calls == shape->wanted ? record(shape) : -1;
  errno = cause;
  return place;
}

static long touch(long slot, long subscript) {
  if (!findings->touched[slot] || subscript < findings->least[slot])
    findings->least[slot] = subscript;
  if (!findings->touched[slot] || subscript > findings->most[slot])
    findings->most[slot] = subscript;
  findings->touched[slot] = 1;
  return subscript;
}

/* `rows` holds the traced subscript at the start of rows 0 and 1, which differ from those numbers if
   the array is flattened. */
static void take_traced_range(long slot, const long *rows) {
  const long pitch = rows[1] - rows[0], least = findings->least[slot] - rows[0];
  if (!findings->touched[slot] || pitch <= 0)
    _exit(0);
  job.first[0] = (least < 0 ? least - pitch + 1 : least) / pitch;
  job.last[0] = job.first[0] + (findings->most[slot] - rows[0] - job.first[0] * pitch) / pitch;
}

static int open_job_file(const char *ending) {
  char path[PATH_MAX + 8];
  snprintf(path, sizeof path, "%s.%s", job_path, ending);
  return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
}

static void flush(int file) {
  if (write(file, buffer, buffered) != buffered)
    _exit(1);
  buffered = 0;
}

static void begin_job(void) {
  double bytes = (double)job.bytes;
  for (long d = 0; d < job.rank; d++)
    bytes *= (double)(job.last[d] - (at[d] = job.first[d]) + 1);
  if (job.rank > 0 && bytes > (double)findings->room)
    job.store = 0;
  if (job.store && job.rank > 0)
    findings->room -= (long)bytes;
  if (job.store)
    data_file = open_job_file("data");
}

/* Steps through the box. Of one that is not stored it visits only the first and last element. */
static void next_element(long *subscripts) {
  long d = job.rank - 1;
  if (!started++) {
    begin_job();
  } else if (!job.store && started == 2) {
    memcpy(at, job.last, sizeof at);
  } else {
    for (; d >= 0 && ++at[d] > job.last[d]; d--)
      at[d] = job.first[d];
    if (d < 0) {
      if (job.store)
        flush(data_file);
      buffered = sprintf(buffer, "%ld %ld %ld %ld %ld\n", job.store, (long)first_address,
                         (long)last_address, job.first[0], job.last[0]);
      flush(open_job_file("box"));
      _exit(0);
    }
  }
  memcpy(subscripts, at, job.rank * sizeof *at);
}

static void put(const char *address) {
  first_address = started == 1 ? address : first_address;
  last_address = address;
  if (!job.store)
    return;
  if (buffered + job.bytes > (long)sizeof buffer)
    flush(data_file);
  memcpy(buffer + buffered, address, job.bytes);
  buffered += job.bytes;
}

long espalier_serve_probe(int request, long first, long second, void *address) {
  switch (request) {
  case request_call:
    return count_call(&nests[first], second, address);
  case request_touch:
    return touch(first, second);
  case request_range:
    take_traced_range(first, address);
    break;
  case request_next:
    next_element(address);
    break;
  case request_put:
    put(address);
    break;
  default:
    _exit(0);
  }
  return 0;
}
