/* Is preloaded into a project's build. It gives each compiler the flags in ESPALIER_ADDED_FLAGS,
   which ask for line tables, by whatever path the build calls it. The code stays the same. */
#define _GNU_SOURCE
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_compiler(const char *program) {
  regex_t pattern;
  if (regcomp(&pattern, "(^|[/-])(g?cc|[cg]\\+\\+|clang(\\+\\+)?|gfortran|f95|flang)(-[0-9.]+)?$",
              REG_EXTENDED | REG_NOSUB) != 0)
    return 0;
  const int found = regexec(&pattern, program, 0, NULL, 0) == 0;
  regfree(&pattern);
  return found;
}

static int strips(const char *argument) {
  return !strcmp(argument, "-s") || !strcmp(argument, "-Wl,-s") ||
         !strcmp(argument, "-Wl,--strip-all");
}

/* Ends the flags that were added. It has no other effect, since that is the default. */
static char mark[] = "-UESPALIER_ADDED_FLAGS";

__attribute__((constructor)) static void add_flags(int count, char **arguments, char **variables) {
  const char *added = getenv("ESPALIER_ADDED_FLAGS");
  /* clang and flang run themselves again as the compiler proper, which has other options. */
  if (!added || count < 2 || !strcmp(arguments[count - 1], mark) ||
      !strncmp(arguments[1], "-cc1", 4) || !strcmp(arguments[1], "-fc1") || !is_compiler(arguments[0]))
    return;
  char **all = calloc(count + strlen(added) + 2, sizeof *all), **next = all;
  for (int at = 0; at < count; at++)
    if (!strips(arguments[at]))
      *next++ = arguments[at];
  for (char *flag = strtok(strdup(added), " "); flag; flag = strtok(NULL, " "))
    *next++ = flag;
  *next = mark;
  /* Past the C library, so that bear records only the command that the build gave. */
  syscall(SYS_execve, "/proc/self/exe", all, variables);
}
