/* The driver: a process that holds a region's data, and runs and compares versions of the region.
 */
#ifndef ESPALIER_RUNTIME_H
#define ESPALIER_RUNTIME_H

#include "glue.h"

#include <stdbool.h>
#include <stddef.h>

enum { max_rank = 32, max_steps = 40 };

/* These two are in the order of their namesakes in places.h and driver.h. */
enum role { role_input, role_result, role_scratch };
enum flavour { flavour_signed, flavour_positive, flavour_dominant, flavour_small };

/* An array, a scalar or a parameter: a box of elements that one C expression reaches. */
struct place {
  struct espalier_place code;
  enum role role;
  bool fixed; /* Every element holds `value`. */
  long double value;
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
  size_t size, guard;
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
  size_t budget; /* Bytes that may still be allocated. */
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
/* The first block with a damaged guard zone, or null. */
const struct block* overrun(const struct memory* memory);
/* Steps through the first `count` subscripts of a box. Both are false if there is no such element.
 */
bool first_element(const struct place* place, long* at);
bool next_element(const struct place* place, long* at, int count);

/* odd_calls.c; the structs are as in odd_call.h. */
struct corner {
  int place;
  unsigned long last;
};
void overlap(struct memory* memory, struct corner host, struct corner guest, long shift, long unit);
void make_null(struct memory* memory, int place, int step);
void set_nulls(const struct memory* memory, bool null);

/* data.c */
void store(char* address, struct espalier_type type, long double value);
/* `index_limit`, if not 0, is what integers must stay below. */
void fill(struct memory* memory, enum flavour flavour, unsigned long seed, long index_limit);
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
