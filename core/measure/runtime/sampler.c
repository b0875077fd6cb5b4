/* Samples where each thread is, by a timer of its own. The timers follow the wall clock, since
   those of processor time advance only at the kernel's ticks, a few hundred times a second. */
#define _GNU_SOURCE
#include "runtime.h"

#include <dirent.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { max_samples = 1 << 17, max_frames = 4, max_depth = 64, max_threads = 1024 };

/* A loaded library. */
struct object {
  uintptr_t inside, base, low, high;
};

struct sample {
  bool first_thread, waiting;
  int missed, frames, depth;
  uintptr_t at[max_frames];
};

static struct object code, openmp;
static struct sample *samples;
static int sample_count, timer_count;
static timer_t timers[max_threads];
static void (*watched)(void **variables);
static volatile sig_atomic_t running;

static int find_object(struct dl_phdr_info *info, size_t size, void *wanted) {
  struct object *object = wanted;
  for (int index = 0; index < info->dlpi_phnum; index++) {
    const uintptr_t low = info->dlpi_addr + info->dlpi_phdr[index].p_vaddr;
    const uintptr_t high = low + info->dlpi_phdr[index].p_memsz;
    if (info->dlpi_phdr[index].p_type == PT_LOAD && low <= object->inside && object->inside < high)
      *object = (struct object){object->inside, info->dlpi_addr, low, high};
  }
  return object->high != 0;
}

static struct object object_around(void *function) {
  struct object object = {(uintptr_t)function};
  dl_iterate_phdr(find_object, &object);
  return object;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *into) {
  struct sample *sample = into;
  int interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  address -= !interrupted; /* A return address lies after its call. */
  if (code.low <= address && address < code.high)
    sample->at[sample->frames++] = address - code.base;
  else if (sample->frames == 0 && openmp.low <= address && address < openmp.high)
    sample->waiting = true;
  return sample->frames < max_frames && ++sample->depth < max_depth ? _URC_NO_REASON
                                                                    : _URC_END_OF_STACK;
}

static void take_sample(int signal, siginfo_t *info, void *context) {
  if (!running)
    return;
  const int error = errno;
  struct sample sample = {.first_thread = info->si_value.sival_int, .missed = info->si_overrun};
  _Unwind_Backtrace(add_frame, &sample);
  if (sample.frames > 0 || sample.first_thread) {
    const int index = __atomic_fetch_add(&sample_count, 1, __ATOMIC_RELAXED);
    if (index < max_samples)
      samples[index] = sample;
  }
  errno = error;
}

static void run_watched(void **variables) {
  running = 1;
  watched(variables);
  running = 0;
}

static void add_timer(int thread, long period) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = SIGPROF,
                           .sigev_value.sival_int = thread == getpid()};
  event._sigev_un._tid = thread;
  const struct timespec time = {period / 1000000000, period % 1000000000};
  if (timer_count < max_threads && timer_create(CLOCK_MONOTONIC, &event, &timers[timer_count]) == 0)
    timer_settime(timers[timer_count++], 0, &(struct itimerspec){time, time}, NULL);
}

void start_sampling(void (**version)(void **), void *openmp_function, long period) {
  if (!samples)
    samples = checked(calloc(max_samples, sizeof *samples));
  sample_count = 0;
  watched = *version;
  *version = run_watched;
  code = object_around(*(void **)&watched);
  openmp = object_around(openmp_function);
  /* The unwinder's first call sets it up, which must not happen in a handler. */
  _Unwind_Backtrace(add_frame, &(struct sample){0});
  sigaction(SIGPROF,
            &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  add_timer(getpid(), period);
  DIR *threads = opendir("/proc/self/task");
  for (struct dirent *entry; threads && (entry = readdir(threads));)
    if (atoi(entry->d_name) > 0 && atoi(entry->d_name) != getpid())
      add_timer(atoi(entry->d_name), period);
  if (threads)
    closedir(threads);
}

void stop_sampling(void (**version)(void **), FILE *report) {
  while (timer_count > 0)
    timer_delete(timers[--timer_count]);
  *version = watched;
  for (int index = 0; index < sample_count && index < max_samples; index++) {
    fprintf(report, " %d,%d,%d", samples[index].first_thread, samples[index].waiting,
            samples[index].missed);
    for (int frame = 0; frame < samples[index].frames; frame++)
      fprintf(report, ",%lx", (unsigned long)samples[index].at[frame]);
  }
}
