/* Starts the agent's child processes, passes their streams on, and ends them. */
#include "agent.h"

enum { max_children = 1024 };

struct child {
  pid_t pid;             /* 0 if the slot is free. */
  int pipes[3];          /* Our ends of its standard streams; -1 once closed. */
  struct text queued[3]; /* What it has not read yet, and what we have not passed on. */
  size_t sent;           /* Of the first of those. */
  int ended, status;
  double start, seconds;
};

static struct child children[max_children];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void close_pipe(struct child *child, int stream) {
  if (child->pipes[stream] >= 0)
    close(child->pipes[stream]);
  child->pipes[stream] = -1;
}

static void exchange(struct child *child) {
  struct text *input = &child->queued[0];
  const size_t left = input->size - child->sent;
  const ssize_t written = left ? write(child->pipes[0], input->bytes + child->sent, left) : 0;
  ssize_t got;
  int stream;
  child->sent += written > 0 ? written : 0;
  if (child->sent == input->size || (written < 0 && errno != EAGAIN))
    input->size = child->sent = 0;
  for (stream = 1; stream < 3; stream++) {
    while ((got = read_more(child->pipes[stream], &child->queued[stream], chunk)) > 0 && child->ended)
      continue;
    if (got == 0 || child->ended)
      close_pipe(child, stream);
  }
}

static void reap(void) {
  int status, slot;
  pid_t pid;
  while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
    for (slot = 0; slot < max_children; slot++)
      if (children[slot].pid == pid && !children[slot].ended) {
        children[slot].seconds = now() - children[slot].start;
        children[slot].status = status;
        children[slot].ended = 1;
        kill(-pid, SIGKILL);
      }
}

int wait_for(int file, short events, double seconds) {
  static struct pollfd watched[3 * max_children + 1];
  const struct timespec limit = {(time_t)seconds, (long)(1e9 * (seconds - (time_t)seconds))};
  int count = 1, slot, stream;
  watched[0] = (struct pollfd){file, events};
  for (slot = 0; slot < max_children; slot++)
    for (stream = 0; children[slot].pid && stream < 3; stream++)
      if (stream > 0 || children[slot].queued[0].size > 0)
        watched[count++] = (struct pollfd){children[slot].pipes[stream], stream ? POLLIN : POLLOUT};
  ppoll(watched, count, &limit, &while_waiting);
  if (stopping)
    quit();
  reap();
  for (slot = 0; slot < max_children; slot++)
    if (children[slot].pid)
      exchange(&children[slot]);
  return watched[0].revents != 0;
}

/* Orphans become our children, so this also finds those that left their process group. */
void kill_children(void) {
  char path[64];
  int found = 1, pid, slot;
  for (slot = 0; slot < max_children; slot++)
    if (children[slot].pid && !children[slot].ended && kill(-children[slot].pid, SIGKILL) == 0)
      waitpid(children[slot].pid, NULL, 0);
  sprintf(path, "/proc/self/task/%d/children", (int)getpid());
  while (found) {
    FILE *list = fopen(path, "r");
    for (found = 0; list && fscanf(list, "%d", &pid) == 1;)
      found |= kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid;
    if (list)
      fclose(list);
  }
}

/* The fourth pipe closes if the program starts, and else carries the cause. */
static void become_program(int ends[4][2], long first) {
  const struct rlimit no_core = {0, 0};
  char **arguments = calloc(field_count, sizeof *arguments);
  sigset_t none;
  long at;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &no_core);
  for (at = 1; at < NSIG; at++)
    signal(at, SIG_DFL);
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (at = 0; at < 3; at++)
    dup2(ends[at][at > 0], at);
  for (at = 3; at < field_count; at++)
    if (at < first)
      putenv(word(at));
    else
      arguments[at - first] = word(at);
  if (chdir(*word(1) ? word(1) : home) == 0)
    execv(arguments[0], arguments);
  _exit(write(ends[3][1], &errno, sizeof errno) < 0);
}

void spawn(void) {
  const long first = 3 + atol(word(2));
  struct child *child = children;
  int ends[4][2], stream, cause = 0;
  while (child < children + max_children && child->pid)
    child++;
  errno = EAGAIN;
  for (stream = 0; stream < 4; stream++)
    if (child == children + max_children || pipe2(ends[stream], O_CLOEXEC) != 0) {
      fail("start", word(first));
      return;
    }
  *child = (struct child){.start = now()};
  if ((child->pid = fork()) == 0)
    become_program(ends, first);
  cause = child->pid < 0 ? errno : 0;
  for (stream = 0; stream < 4; stream++)
    close(ends[stream][stream > 0]);
  for (stream = 0; stream < 3; stream++)
    fcntl(child->pipes[stream] = ends[stream][stream == 0], F_SETFL, O_NONBLOCK);
  if (read(ends[3][0], &cause, sizeof cause) <= 0 && cause == 0) {
    answer("%ld", (long)(child - children));
  } else {
    for (stream = 0; stream < 3; stream++)
      close_pipe(child, stream);
    child->pid = 0;
    errno = cause;
    fail("start", word(first));
  }
  close(ends[3][0]);
}

static struct child *named_child(void) { return &children[atol(word(1))]; }

void write_input(void) { append(&named_child()->queued[0], word(2), fields[2].size); }

void poll_child(void) {
  struct child *child = named_child();
  const double end = now() + atof(word(2)) / 1000;
  const int until_output = atoi(word(3));
  double left;
  int stream;
  while (!child->ended && !(until_output && child->queued[1].size) && (left = end - now()) > 0)
    wait_for(-1, 0, left);
  for (stream = 1; stream < 3; stream++) {
    answer_bytes(child->queued[stream].bytes, child->queued[stream].size);
    child->queued[stream].size = 0;
  }
  if (child->ended) {
    answer("%d", WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 0);
    answer("%d", WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0);
    answer("%.9f", child->seconds);
  }
}

void forget(void) {
  struct child *child = named_child();
  int stream;
  if (!child->ended && kill(-child->pid, SIGKILL) == 0)
    while (waitpid(-child->pid, NULL, 0) > 0)
      continue;
  for (stream = 0; stream < 3; stream++) {
    close_pipe(child, stream);
    free(child->queued[stream].bytes);
  }
  child->pid = 0;
}
