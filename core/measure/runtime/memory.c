/* Lays out a region's memory by following the expressions that reach its elements: each pointer on
   the way gets a block that is large enough for whatever is reached through it. */
#include "runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* As floating-point data this byte is an ordinary number, which any arithmetic changes. */
enum { guard_byte = 0x3f, wide_guard = 65536, row_guard = 256, alignment = 64 };
/* Each block is held three times: for a run, as its input, and as its expected result. */
enum { copies = 3 };

void *checked(void *allocation) {
  if (!allocation)
    give_up("memory");
  return allocation;
}

bool first_element(const struct place *place, long *at) {
  for (int d = 0; d < place->rank; d++) {
    if (place->first[d] > place->last[d])
      return false;
    at[d] = place->first[d];
  }
  return true;
}

bool next_element(const struct place *place, long *at, int count) {
  for (int d = count - 1; d >= 0; d--) {
    if (++at[d] <= place->last[d])
      return true;
    at[d] = place->first[d];
  }
  return false;
}

char *element(const struct memory *memory, const struct place *place, const long *at,
              struct espalier_type *type) {
  return place->code.espalier_locate(memory->variables, espalier_element, at, type);
}

static void free_allocation(const struct block *block) {
  if (block->reserved)
    munmap(block->allocation, block->reserved);
  else
    free(block->allocation);
}

void resize(struct memory *memory, struct block *block, long low, long high) {
  const struct block old = *block;
  const long old_low = old.data - old.origin;
  if (old.allocation) {
    if (low >= old_low && high <= old_low + (long)old.size)
      return;
    low = low < old_low ? low : old_low;
    high = high > old_low + (long)old.size ? high : old_low + (long)old.size;
  }
  block->size = high - low;
  if (block->size - old.size > memory->budget / copies)
    give_up("memory");
  memory->budget -= (block->size - old.size) * copies;

  if (block->reserved || (memory->room && block->guard_below == wide_guard)) {
    allocate_fenced(block, low, high);
  } else {
    block->allocation = checked(calloc(block->size + 2 * block->guard_below + alignment, 1));
    const uintptr_t origin = (uintptr_t)block->allocation + block->guard_below - low;
    block->origin = (char *)((origin + alignment - 1) / alignment * alignment);
  }
  block->data = block->origin + low;
  memset(block->data - block->guard_below, guard_byte, block->guard_below);
  memset(block->data + block->size, guard_byte, block->guard_above);
  if (old.allocation)
    memcpy(block->origin + old_low, old.data, old.size);
  free_allocation(&old);
}

static struct block *add_block(struct memory *memory, int place, size_t guard) {
  if (memory->block_count == memory->block_room) {
    memory->block_room = 2 * memory->block_room + 16;
    memory->blocks = checked(realloc(memory->blocks, memory->block_room * sizeof *memory->blocks));
  }
  struct block *block = &memory->blocks[memory->block_count++];
  *block = (struct block){.place = place, .guard_below = guard, .guard_above = guard};
  return block;
}

/* Searches from the last hit, since blocks are mostly wanted in order. */
static struct block *find_block(const struct memory *memory, const char *address, bool by_origin) {
  static size_t hit;
  for (size_t tried = 0; tried < memory->block_count; tried++, hit++) {
    if (hit >= memory->block_count)
      hit = 0;
    struct block *block = &memory->blocks[hit];
    if (by_origin ? block->origin == address : (uintptr_t)address - (uintptr_t)block->data < block->size)
      return block;
  }
  give_up("layout");
}

struct block *block_at(const struct memory *memory, const char *address) {
  return find_block(memory, address, false);
}

/* The address and size of what the pointer of `step` leads to: the next pointer, or the element. */
static char *target(const struct memory *memory, const struct place *place, int step,
                    const long *at, long *size) {
  struct espalier_type type;
  *size = sizeof(void *);
  if (step + 1 < place->steps)
    return place->code.espalier_locate(memory->variables, step + 1, at, &type);
  char *address = element(memory, place, at, &type);
  *size = type.espalier_size;
  return address;
}

/* Makes the pointer at `slot` cover the corners of the box in the subscripts that are still open. */
static void provide(struct memory *memory, int index, int step, long *at, char **slot) {
  static char stand_in;
  const struct place *place = &memory->places[index];
  const int given = place->subscripts[step];
  struct block *block = *slot ? find_block(memory, *slot, true)
                              : add_block(memory, index, given ? row_guard : wide_guard);
  *slot = &stand_in;
  long low = 0, high = 0;
  for (unsigned long corner = 0; corner < 1UL << (place->rank - given); corner++) {
    for (int d = given; d < place->rank; d++)
      at[d] = corner >> (d - given) & 1 ? place->last[d] : place->first[d];
    long size = 0;
    const long offset = (uintptr_t)target(memory, place, step, at, &size) - (uintptr_t)&stand_in;
    low = corner == 0 || offset < low ? offset : low;
    high = corner == 0 || offset + size > high ? offset + size : high;
  }
  resize(memory, block, low, high);
  *slot = block->origin;
}

/* Code may follow the pointers to an array that it never touches, so those must lead somewhere. */
static void provide_place(struct memory *memory, int index) {
  struct place *place = &memory->places[index];
  const struct place given = *place;
  for (int d = 0; d < place->rank; d++)
    if (place->first[d] > place->last[d])
      place->last[d] = place->first[d];
  long at[max_rank];
  struct espalier_type type;
  for (int step = 0; step < place->steps; step++) {
    first_element(place, at);
    do {
      char **slot = place->code.espalier_locate(memory->variables, step, at, &type);
      provide(memory, index, step, at, slot);
    } while (next_element(place, at, place->subscripts[step]));
  }
  /* Later places may need a parameter's value for their addresses. */
  if (place->fixed && place->rank == 0) {
    char *address = element(memory, place, at, &type);
    store(address, type, place->value);
  }
  *place = given;
}

void allocate(struct memory *memory, const struct espalier_glue *glue) {
  memory->variables = checked(calloc(glue->espalier_variable_count + 1, sizeof(void *)));
  for (int v = 0; v < glue->espalier_variable_count; v++) {
    struct block *block = add_block(memory, -1, row_guard);
    resize(memory, block, 0, glue->espalier_variable_sizes[v]);
    memory->variables[v] = block->origin;
  }
  for (int index = 0; index < memory->place_count; index++)
    provide_place(memory, index);
}

void release(struct memory *memory) {
  for (size_t b = 0; b < memory->block_count; b++) {
    free_allocation(&memory->blocks[b]);
    free(memory->blocks[b].input);
    free(memory->blocks[b].expected);
  }
  free(memory->blocks);
  free(memory->variables);
  free(memory->places);
  free(memory->nulls);
  *memory = (struct memory){0};
}

static bool intact(const char *zone, size_t size) {
  return size == 0 || (zone[0] == guard_byte && memcmp(zone, zone + 1, size - 1) == 0);
}

bool overrun_below(const struct block *block) {
  const char *zone = block->data - block->guard_below;
  return (block->widened && block->low < zone) || !intact(zone, block->guard_below);
}

bool overrun_above(const struct block *block) {
  const char *zone = block->data + block->size;
  return (block->widened && block->high > zone + block->guard_above) ||
         !intact(zone, block->guard_above);
}

const struct block *overrun(const struct memory *memory) {
  for (size_t b = 0; b < memory->block_count; b++)
    if (overrun_below(&memory->blocks[b]) || overrun_above(&memory->blocks[b]))
      return &memory->blocks[b];
  return NULL;
}
