/* What the parts of the agent share. agent.c describes the program. */
#ifndef ESPALIER_AGENT_H
#define ESPALIER_AGENT_H

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { chunk = 65536 };

struct text {
  char* bytes;
  size_t size, room;
};

/* agent.c */
extern const char* home;       /* The folder that holds all our files. */
extern sigset_t while_waiting; /* Signals arrive only inside ppoll. */
extern volatile sig_atomic_t stopping;
void quit(void);

/* messages.c */
extern struct text* fields; /* Of the present request. */
extern long field_count;
char* word(long position);
void append(struct text* text, const char* bytes, size_t size);
ssize_t read_more(int file, struct text* text, size_t most);
void receive_request(void);
void answer_bytes(const char* bytes, size_t size);
void answer(const char* format, ...);
/* Replaces the reply so far by an error, whose cause is errno. */
void fail(const char* verb, const char* path);
void send_reply(void);

/* children.c */
/* Serves the children until something happens. Returns whether `file` is ready for `events`. */
int wait_for(int file, short events, double seconds);
void kill_children(void);
void spawn(void);
void write_input(void);
void poll_child(void);
void forget(void);

#endif
