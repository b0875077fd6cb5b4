/* The driver: a process that holds a region's data, and runs and compares versions of the region.
 */
#ifndef ESPALIER_RUNTIME_H
#define ESPALIER_RUNTIME_H

#include "glue.h"
#include "staging.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { max_rank = 32, max_steps = 40 };

/* These are in the order of their namesakes in places.h, driver.h and footprints.h. */
enum role { role_input, role_result, role_scratch };
enum flavour { flavour_signed, flavour_positive, flavour_dominant, flavour_small };
enum bounds { bounds_none, bounds_offsets, bounds_starts, bounds_ends, bounds_counts };
enum indices { indices_chains = 4, indices_trees };

/* An array, a scalar or a parameter: a box of elements that one C expression reaches. */
struct place {
  struct espalier_place code;
  enum role role;
  bool fixed; /* Every element holds `value`. */
  long double value;
  bool open; /* Only a run can tell the range of its first subscript. */
  enum bounds bounds;
  long bound_limit;
  int rank;
  long first[max_rank], last[max_rank];
  int steps;
  int subscripts[max_steps]; /* How many subscripts each step depends on. */
};

/* One allocation, between two guard zones. */
struct block {
  char* allocation;
  char* origin; /* What pointers to it hold; it may lie outside. */
  char* data;
  size_t size, guard_below, guard_above;
  /* If it is fenced: the size of its allocation, in which only the pages from `low` to `high` can
     be used, and whether a run has made that range larger. */
  size_t reserved;
  char *low, *high;
  bool widened;
  char* input;    /* Its contents before a run. */
  char* expected; /* Its contents after the original; null if that changes nothing. */
  int place;      /* The first that uses it, or -1 for a variable. */
};

/* A pointer that is null during a call. The driver itself needs its value to find the elements. */
struct null {
  char** pointer;
  char* value;
};

struct memory {
  void** variables;
  struct place* places;
  int place_count;
  struct block* blocks;
  size_t block_count, block_room;
  struct null* nulls;
  size_t null_count;
  /* Digests of where the last run and the original left the pointers that lead to the places. */
  unsigned long pointers, expected_pointers;
  size_t budget; /* Bytes that may still be allocated. */
  /* If not 0, arrays are fenced, and a run may go this many bytes beyond them. */
  size_t room;
};

/* Ends the command with a reply, and the process too. */
_Noreturn void give_up(const char* reply);

/* memory.c */
void allocate(struct memory* memory, const struct espalier_glue* glue);
void release(struct memory* memory);
/* Gives the block the bytes from `low` to `high` around its origin too, which may move. */
void resize(struct memory* memory, struct block* block, long low, long high);
void* checked(void* allocation);
char* element(const struct memory* memory, const struct place* place, const long* at,
              struct espalier_type* type);
struct block* block_at(const struct memory* memory, const char* address);
/* Whether a run has damaged the guard zone on that side, or gone beyond it. */
bool overrun_below(const struct block* block);
bool overrun_above(const struct block* block);
/* The first block with either, or null. */
const struct block* overrun(const struct memory* memory);
/* Steps through the first `count` subscripts of a box. Both are false if there is no such element.
 */
bool first_element(const struct place* place, long* at);
bool next_element(const struct place* place, long* at, int count);

/* fences.c */
/* Gives the block its bytes from `low` to `high`, amid addresses at which an access is noticed. */
void allocate_fenced(struct block* block, long low, long high);
/* From now on such an access is let through, and widens its block. */
void watch_fences(struct memory* memory);
/* The range of the place's first subscript that holds all that runs have reached in its block.
   False if it has that range already, or cannot grow. */
bool reached_range(const struct memory* memory, const struct place* place, long* first, long* last);

/* pointers.c */
/* Finds the pointers that a run may exchange or move. */
void find_pointers(const struct memory* memory);
/* Just before a run. */
void save_pointers(void);
/* After it: sets `pointers`, and gives them their values back, as the driver finds the elements
   through them. */
void put_pointers_back(struct memory* memory);

/* objects.c */
void call_on_objects(void (*version)(void** objects), const struct espalier_staging* tables,
                     const struct memory* data, int variable_count);

/* stand_ins.c */
/* Makes the library's calls of functions that nothing defines return at once, and lists their
 * names. */
void add_stand_ins(void* library, FILE* names);

/* sampler.c */
/* Replaces `version` by a function during whose calls all present threads are sampled, every
   `period` nanoseconds. `openmp_function` is any of OpenMP's library, or null. */
void start_sampling(void (**version)(void**), void* openmp_function, long period);
/* Puts `version` back, and writes the samples. */
void stop_sampling(void (**version)(void**), FILE* report);

/* odd_calls.c; the structs are as in odd_call.h. */
struct corner {
  int place;
  unsigned long last;
};
void overlap(struct memory* memory, struct corner host, struct corner guest, long shift, long unit);
void make_null(struct memory* memory, int place, int step);
void set_nulls(const struct memory* memory, bool null);

/* replay.c */
/* `request` is that of the driver's command, and `source` holds the elements. */
void replay(struct memory* memory, char* request, FILE* source);

/* data.c */
void store(char* address, struct espalier_type type, long double value);
/* `index_limit`, if not 0, is what integers must stay below. */
void fill(struct memory* memory, enum flavour flavour, unsigned long seed, long index_limit,
          enum indices indices);
void restore(const struct memory* memory);

/* compare.c */
struct census {
  long changed, non_finite, subnormal;
};
struct difference {
  int place;  /* -1 for a variable that is no place. */
  bool stray; /* Not an element, but other memory in the place's block. */
  long at[max_rank];
  char expected[96], found[96];
};
/* Takes the present contents as the expected ones. */
struct census keep(struct memory* memory);
bool differs(struct memory* memory, double tolerance, struct difference* difference);

#endif
