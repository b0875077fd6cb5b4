/* Finds how far code reaches whose subscripts depend on data. Each array lies amid addresses that
   are reserved, but not accessible. A fault there opens the pages up to it, and the run goes on. */
#include "runtime.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { alignment = 64, least_step = 65536 };

static struct memory *watched;

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* The data ends with its last page, since most overruns are there. */
void allocate_fenced(struct block *block, long low, long high) {
  block->guard_above = (size_t)-high % alignment;
  const size_t used = round_up(high - low + block->guard_above + 1, page_size());
  block->guard_below = used - block->guard_above - (high - low);
  /* Any int reaches no further in an array of doubles. A limit on addresses may allow less. */
  size_t fence = (size_t)1 << 34;
  while ((block->allocation = mmap(NULL, used + 2 * fence, PROT_NONE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) == MAP_FAILED)
    if ((fence /= 64) < least_step)
      give_up("memory");
  block->reserved = used + 2 * fence;
  block->low = block->allocation + fence;
  block->high = block->low + used;
  if (mprotect(block->low, used, PROT_READ | PROT_WRITE) != 0)
    give_up("memory");
  block->origin = block->low + block->guard_below - low;
}

/* Each step is a quarter longer than it need be, so that a walk takes few faults. */
static void widen(struct block *block, char *address) {
  const bool below = address < block->low;
  const size_t needed = below ? block->low - address : address - block->high + 1;
  const size_t left =
      below ? block->low - block->allocation : block->allocation + block->reserved - block->high;
  const size_t step = round_up(needed + (block->high - block->low + needed) / 4, least_step);
  if (step > left || step > watched->room ||
      mprotect(below ? block->low - step : block->high, step, PROT_READ | PROT_WRITE) != 0) {
    char reply[32];
    snprintf(reply, sizeof reply, "lost %d", block->place);
    give_up(reply);
  }
  watched->room -= step;
  block->widened = true;
  if (below)
    block->low -= step;
  else
    block->high += step;
}

static void on_fault(int number, siginfo_t *fault, void *context) {
  static char busy;
  (void)context;
  char *address = fault->si_addr;
  for (size_t b = 0; b < watched->block_count; b++) {
    struct block *block = &watched->blocks[b];
    if ((uintptr_t)address - (uintptr_t)block->allocation >= block->reserved)
      continue;
    while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
      continue;
    /* Another thread may have opened it meanwhile. */
    if (address < block->low || address >= block->high)
      widen(block, address);
    __atomic_clear(&busy, __ATOMIC_RELEASE);
    return;
  }
  signal(number, SIG_DFL);
  raise(number);
}

void watch_fences(struct memory *memory) {
  watched = memory;
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
}

bool reached_range(const struct memory *memory, const struct place *place, long *first, long *last) {
  long at[max_rank];
  if (!place->open || place->steps == 0 || place->subscripts[place->steps - 1] != 0 ||
      !first_element(place, at))
    return false;
  struct espalier_type type;
  const char *start = element(memory, place, at, &type);
  ++at[0];
  const long stride = element(memory, place, at, &type) - start;
  const struct block *block = block_at(memory, start);
  if (stride <= 0 || !block->reserved)
    return false;
  *first = place->first[0] - (overrun_below(block) ? (start - block->low) / stride + 1 : 0);
  *last = overrun_above(block) ? place->first[0] + (block->high - start) / stride : place->last[0];
  return *first < place->first[0] || *last > place->last[0];
}
