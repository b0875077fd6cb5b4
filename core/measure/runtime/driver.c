/* Reads one command a line from standard input, and answers each with one line.

     glue PATH                            loads the region's glue
     load PATH                            loads the version that `run` calls; again, selects it
                                          -> ok NAME...: the functions that got stand-ins
     layout BYTES ROOM COUNT PLACE...     allocates; a PLACE is ROLE FIXED VALUE OPEN BOUNDS LIMIT,
                                          then RANK and as many FIRST LAST, then STEPS and as many
                                          SUBSCRIPTS
     overlap HOST GUEST SHIFT UNIT        after layout; HOST and GUEST are each PLACE CORNER
     null PLACE STEP                      after layout; that pointer is null during runs
     fill FLAVOUR SEED LIMIT INDICES      makes the input
     replay COUNT PART...                 after fill; a PART is PLACE STORED HOST OFFSET and a FIRST LAST
                                          for each dimension. The stored elements follow the line
     run THREADS REPEATS                  -> ok SECONDS OUTCOME: the mean for one run on fresh input,
                                          and -1 if the new loops ran in all, else why they did not
     watch NANOSECONDS                    samples the runs of the loaded version at that interval
     samples                              ends that -> ok SAMPLE...; a SAMPLE is FIRST_THREAD,WAITING,
                                          MISSED and addresses in the version, with commas between
     keep                                 -> ok CHANGED NON_FINITE SUBNORMAL, stray PLACE HOW, or beyond
                                          and PLACE FIRST LAST for each open place that must grow
     compare TOLERANCE                    -> ok, stray PLACE HOW, or differs PLACE EXPECTED FOUND AT...

   A run that goes further beyond a place than ROOM allows ends the process with: lost PLACE
*/
#include "runtime.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static FILE *commands, *replies;
static struct memory memory;
static const struct espalier_glue *glue;
static void (*version)(void **variables);
static void (*set_threads)(int count);
static const struct espalier_staging *staging;
static int *outcome;

_Noreturn void give_up(const char *reply) {
  fprintf(replies, "%s\n", reply);
  fflush(replies);
  _exit(1);
}

static long integer(char **text) { return strtol(*text, text, 10); }

static void *open_library(const char *path) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    fputs(dlerror(), stderr);
    give_up("link");
  }
  return library;
}

static void load_glue(char *path) { glue = dlsym(open_library(path), "espalier_glue"); }

static void load(char *path) {
  void *library = open_library(path);
  *(void **)&version = dlsym(library, "espalier_call");
  *(void **)&set_threads = dlsym(library, "omp_set_num_threads");
  staging = dlsym(library, "espalier_staging");
  outcome = dlsym(library, "espalier_outcome");
  fputs("ok", replies);
  add_stand_ins(library, replies);
}

static void layout(char *text) {
  release(&memory);
  memory.budget = integer(&text);
  memory.room = integer(&text);
  memory.place_count = (int)integer(&text);
  memory.places = checked(calloc(memory.place_count + 1, sizeof *memory.places));
  for (int index = 0; index < memory.place_count; index++) {
    struct place *place = &memory.places[index];
    place->code = glue->espalier_places[index];
    place->role = (enum role)integer(&text);
    place->fixed = integer(&text);
    place->value = strtold(text, &text);
    place->open = integer(&text);
    place->bounds = (enum bounds)integer(&text);
    place->bound_limit = integer(&text);
    if ((place->rank = (int)integer(&text)) > max_rank)
      give_up("layout");
    for (int d = 0; d < place->rank; d++) {
      place->first[d] = integer(&text);
      place->last[d] = integer(&text);
    }
    if ((place->steps = (int)integer(&text)) > max_steps)
      give_up("layout");
    for (int step = 0; step < place->steps; step++)
      place->subscripts[step] = (int)integer(&text);
  }
  allocate(&memory, glue);
}

static struct corner corner(char **text) {
  const int place = (int)integer(text);
  return (struct corner){place, strtoul(*text, text, 10)};
}

static void add_overlap(char *text) {
  const struct corner host = corner(&text), guest = corner(&text);
  const long shift = integer(&text);
  overlap(&memory, host, guest, shift, integer(&text));
}

static void add_null(char *text) {
  const int place = (int)integer(&text);
  make_null(&memory, place, (int)integer(&text));
}

static void make_input(char *text) {
  const enum flavour flavour = (enum flavour)integer(&text);
  const long seed = integer(&text);
  const long limit = integer(&text);
  fill(&memory, flavour, seed, limit, (enum indices)integer(&text));
}

static void replay_call(char *text) { replay(&memory, text, commands); }

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Some systems count processor time in ticks of several milliseconds. */
static bool cpu_clock_is_fine(void) {
  int advanced = 0;
  for (int probe = 0; probe < 8; probe++) {
    const double before = now(CLOCK_THREAD_CPUTIME_ID), start = now(CLOCK_MONOTONIC);
    while (now(CLOCK_MONOTONIC) - start < 1e-5)
      continue;
    advanced += now(CLOCK_THREAD_CPUTIME_ID) > before;
  }
  return advanced == 8;
}

/* On one thread, the time during which other programs had the processor is left out. */
static void run(char *text) {
  const long threads = integer(&text), repeats = integer(&text);
  const bool by_cpu = threads == 1 && cpu_clock_is_fine();
  if (set_threads)
    set_threads((int)threads);
  double total = 0;
  int worst = -1;
  for (long repeat = 0; repeat < repeats; repeat++) {
    restore(&memory);
    find_pointers(&memory);
    set_nulls(&memory, true);
    save_pointers();
    *outcome = 0;
    /* Code that draws random numbers must draw the same ones each time. */
    srand(1);
    srand48(1);
    const double cpu_start = now(CLOCK_THREAD_CPUTIME_ID), start = now(CLOCK_MONOTONIC);
    if (staging)
      call_on_objects(version, staging, &memory, glue->espalier_variable_count);
    else
      version(memory.variables);
    const double wall = now(CLOCK_MONOTONIC) - start;
    const double cpu = now(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    total += by_cpu && cpu < wall ? cpu : wall;
    put_pointers_back(&memory);
    set_nulls(&memory, false);
    worst = *outcome > worst ? *outcome : worst;
  }
  fprintf(replies, "ok %.9g %d", total / (double)repeats, worst);
}

static void report_stray(int place) {
  const struct block *stray = overrun(&memory);
  fprintf(replies, "stray %d %s", place, stray && stray->widened ? "reached" : "wrote");
}

/* False if no place can grow. */
static bool report_growth(void) {
  bool any = false;
  for (int index = 0; index < memory.place_count; index++) {
    long first = 0, last = 0;
    if (!reached_range(&memory, &memory.places[index], &first, &last))
      continue;
    fprintf(replies, "%s %d %ld %ld", any ? "" : "beyond", index, first, last);
    any = true;
  }
  return any;
}

static void keep_results(char *text) {
  (void)text;
  const struct block *stray = overrun(&memory);
  if (stray) {
    if (!report_growth())
      report_stray(stray->place);
    return;
  }
  const struct census census = keep(&memory);
  fprintf(replies, "ok %ld %ld %ld", census.changed, census.non_finite, census.subnormal);
}

static void compare(char *text) {
  struct difference difference;
  if (!differs(&memory, strtod(text, NULL), &difference)) {
    fputs("ok", replies);
  } else if (difference.stray) {
    report_stray(difference.place);
  } else {
    fprintf(replies, "differs %d %s %s", difference.place, difference.expected, difference.found);
    for (int d = 0; d < memory.places[difference.place].rank; d++)
      fprintf(replies, " %ld", difference.at[d]);
  }
}

static void watch(char *text) { start_sampling(&version, *(void **)&set_threads, integer(&text)); }

static void report_samples(char *text) {
  fputs("ok", replies);
  stop_sampling(&version, replies);
}

static const struct {
  const char *word;
  void (*perform)(char *arguments);
  const char *reply; /* Unless it writes its own. */
} table[] = {{"replay ", replay_call, "ok"}, {"watch ", watch, "ok"}, {"samples", report_samples, ""},
             {"glue ", load_glue, "ok"}, {"load ", load, ""}, {"layout ", layout, "ok"},
             {"fill ", make_input, "ok"}, {"run ", run, ""},     {"keep", keep_results, ""},
             {"compare ", compare, ""}, {"overlap ", add_overlap, "ok"}, {"null ", add_null, "ok"}};

int main(void) {
  /* The user's code may use the standard streams. */
  commands = fdopen(dup(STDIN_FILENO), "r");
  replies = fdopen(dup(STDOUT_FILENO), "w");
  if (!commands || !replies || !freopen("/dev/null", "r", stdin) ||
      !freopen("/dev/null", "w", stdout))
    return 1;

  watch_fences(&memory);
  char *line = NULL;
  size_t room = 0;
  while (getline(&line, &room, commands) > 0) {
    line[strcspn(line, "\n")] = '\0';
    for (size_t entry = 0; entry < sizeof table / sizeof *table; entry++)
      if (strncmp(line, table[entry].word, strlen(table[entry].word)) == 0) {
        table[entry].perform(line + strlen(table[entry].word));
        fputs(table[entry].reply, replies);
      }
    fputc('\n', replies);
    fflush(replies);
  }
  _exit(0);
}
