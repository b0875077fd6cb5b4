/* Is preloaded into a project's run. It starts gperftools' sampler in each process that is not just
   a tool of the system, with a file of its own in the folder ESPALIER_SAMPLES. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*register_thread)(void);
static int samples_file = -1;

static int is_own(struct dl_phdr_info *object, size_t size, void *self) {
  char path[PATH_MAX];
  const char *project = getenv("ESPALIER_PROJECT");
  if (!strcmp(object->dlpi_name, self) ||
      !realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", path))
    return 0;
  return !strncmp(path, project, strlen(project)) ||
         (strncmp(path, "/usr/", 5) && strncmp(path, "/lib", 4) && strncmp(path, "/bin/", 5));
}

/* A forked child inherits the samples so far, and would write them a second time. */
static void silence_child(void) {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, samples_file);
  close(nowhere);
}

__attribute__((constructor)) static void start_sampling(void) {
  const char *folder = getenv("ESPALIER_SAMPLES");
  Dl_info self;
  if (!folder || !dladdr((void *)start_sampling, &self) ||
      !dl_iterate_phdr(is_own, (void *)self.dli_fname))
    return;
  char path[PATH_MAX];
  void *sampler = dlopen("libprofiler.so.0", RTLD_NOW | RTLD_LOCAL);
  snprintf(path, sizeof path, sampler ? "%s/%d.samples" : "%s/no-sampler", folder, (int)getpid());
  /* The sampler's file gets the lowest free number, as this one does. */
  close(samples_file = open(path, O_WRONLY | O_CREAT, 0600));
  if (!sampler)
    return;
  ((int (*)(const char *))dlsym(sampler, "ProfilerStart"))(path);
  register_thread = dlsym(sampler, "ProfilerRegisterThread");
  pthread_atfork(NULL, NULL, silence_child);
}

struct start {
  void *(*function)(void *);
  void *argument;
};

static void *run_sampled(void *copy) {
  const struct start start = *(struct start *)copy;
  free(copy);
  register_thread();
  return start.function(start.argument);
}

/* Each thread has a timer of its own. Unlike one for the process, that does not outlive an exec. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  struct start *start = register_thread ? malloc(sizeof *start) : NULL;
  if (!start)
    return create(thread, attributes, function, argument);
  *start = (struct start){function, argument};
  return create(thread, attributes, run_sampled, start);
}
