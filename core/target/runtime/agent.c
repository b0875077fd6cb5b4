/* Does the work of an Executor on the machine that a launcher leads to.

   It reads one request at a time from standard input, and answers it. A message is a line with the
   number of its fields, and for each field a line with its length, its bytes and a line end. So
   every message ends a line, which launchers that pass on whole lines need. A reply starts with
   "ok", or is "error" and a cause.

     probe                                  -> HOST PROCESSOR CORES BYTES FIRST_CACHE SECOND_CACHE
     variable NAME                          -> VALUE
     put PATH TEXT...                       a PATH that ends in / makes a folder
     get PATH                               -> TEXT, or no field
     stamps PATH...                         -> STAMP...
     executable PATH...                     -> those that are programs
     move FROM TO
     remove PATH
     spawn FOLDER COUNT NAME=VALUE... WORD...   -> ID
     write ID TEXT
     poll ID MILLISECONDS UNTIL_OUTPUT      -> OUTPUT ERRORS, and once it has ended STATUS SIGNAL SECONDS
     forget ID                              kills it, with all that it started

   When its input ends, or it is told to stop, it kills all that it started and removes its folder. */
#include "agent.h"

const char *home;
sigset_t while_waiting;
volatile sig_atomic_t stopping;

static int open_up(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  if (S_ISDIR(status->st_mode))
    chmod(path, 0700);
  return 0;
}

static int take_away(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  remove(path);
  return 0;
}

static void remove_tree(const char *path) {
  nftw(path, open_up, 32, FTW_PHYS);
  nftw(path, take_away, 32, FTW_PHYS | FTW_DEPTH);
}

void quit(void) {
  kill_children();
  remove_tree(home);
  _exit(0);
}

static void probe(void) {
  struct utsname system;
  cpu_set_t cores;
  uname(&system);
  answer("%s", system.nodename);
  answer("%s", system.machine);
  answer("%ld", sched_getaffinity(0, sizeof cores, &cores) == 0 ? (long)CPU_COUNT(&cores)
                                                                : sysconf(_SC_NPROCESSORS_ONLN));
  answer("%.0f", (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
#ifdef _SC_LEVEL1_DCACHE_SIZE
  answer("%ld", sysconf(_SC_LEVEL1_DCACHE_SIZE));
  answer("%ld", sysconf(_SC_LEVEL2_CACHE_SIZE));
#else
  answer("0");
  answer("0");
#endif
}

static void variable(void) { answer("%s", getenv(word(1)) ? getenv(word(1)) : ""); }

static void put(void) {
  long at;
  for (at = 1; at + 1 < field_count; at += 2) {
    char *path = word(at), *slash = path;
    FILE *file;
    while ((slash = strchr(slash + 1, '/'))) {
      *slash = '\0';
      mkdir(path, 0777);
      *slash = '/';
    }
    if (path[fields[at].size - 1] == '/')
      continue;
    if (!(file = fopen(path, "w")) ||
        (fwrite(word(at + 1), 1, fields[at + 1].size, file) != fields[at + 1].size) | fclose(file)) {
      fail("write", path);
      return;
    }
  }
}

static int is_file(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static void get(void) {
  struct text text = {0};
  struct stat status;
  const int file = is_file(word(1), &status) ? open(word(1), O_RDONLY) : -1;
  if (file < 0)
    return;
  while (read_more(file, &text, chunk) > 0)
    continue;
  answer_bytes(text.bytes, text.size);
  free(text.bytes);
  close(file);
}

static void stamps(void) {
  struct stat status;
  long at;
  for (at = 1; at < field_count; at++)
    if (is_file(word(at), &status))
      answer("%ld %ld %ld.%ld", (long)status.st_ino, (long)status.st_size,
             (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    else
      answer("");
}

static void executable(void) {
  struct stat status;
  long at;
  for (at = 1; at < field_count; at++)
    if (is_file(word(at), &status) && access(word(at), X_OK) == 0)
      answer("%s", word(at));
}

static void move(void) {
  struct stat status;
  if (lstat(word(2), &status) == 0 && S_ISDIR(status.st_mode))
    remove_tree(word(2));
  if (rename(word(1), word(2)) != 0)
    fail("write", word(2));
}

static void remove_path(void) { remove_tree(word(1)); }

static const struct {
  const char *word;
  void (*perform)(void);
} table[] = {{"probe", probe},   {"variable", variable},     {"put", put},
             {"get", get},       {"stamps", stamps},         {"executable", executable},
             {"move", move},     {"remove", remove_path},    {"spawn", spawn},
             {"write", write_input}, {"poll", poll_child},   {"forget", forget}};

static void serve(void) {
  size_t entry;
  receive_request();
  for (entry = 0; entry < sizeof table / sizeof *table; entry++)
    if (strcmp(word(0), table[entry].word) == 0)
      table[entry].perform();
  send_reply();
}

static void on_signal(int number) { stopping |= number != SIGCHLD; }

/* The server is a child in a session of its own, so it can clean up even after the launcher's whole
   process group is killed. The parent keeps the launcher open meanwhile. */
int main(int count, char **arguments) {
  static const int handled[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
  sigset_t blocked;
  int at;
  pid_t server;
  home = arguments[1];
  sigemptyset(&blocked);
  for (at = 0; at < 4; at++) {
    signal(handled[at], on_signal);
    sigaddset(&blocked, handled[at]);
  }
  signal(SIGPIPE, SIG_IGN);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  sigemptyset(&while_waiting);
  if ((server = fork()) != 0) {
    waitpid(server, NULL, 0);
    quit();
  }
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  printf("\nespalier-agent %s\n", home);
  fflush(stdout);
  for (;;)
    serve();
}
