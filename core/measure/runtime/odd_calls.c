/* Changes a layout into that of an unusual call: arrays that overlap, and pointers that are null. */
#include "runtime.h"

#include <stdlib.h>

static char **pointer_at(const struct memory *memory, const struct place *place, int step,
                         const long *at) {
  struct espalier_type type;
  return place->code.espalier_locate(memory->variables, step, at, &type);
}

/* A corner of a place's box, as the last pointer on the way to it sees it. */
struct anchor {
  char **pointer;
  struct block *block;
  long offset;
};

static struct anchor anchor_at(const struct memory *memory, struct corner corner) {
  const struct place *place = &memory->places[corner.place];
  long at[max_rank];
  for (int d = 0; d < place->rank; d++)
    at[d] = corner.last >> d & 1 ? place->last[d] : place->first[d];
  struct espalier_type type;
  const char *address = element(memory, place, at, &type);
  char **pointer = pointer_at(memory, place, place->steps - 1, at);
  return (struct anchor){pointer, block_at(memory, address), address - *pointer};
}

void overlap(struct memory *memory, struct corner host_corner, struct corner guest_corner,
             long shift, long unit) {
  const struct anchor host = anchor_at(memory, host_corner);
  const struct anchor guest = anchor_at(memory, guest_corner);
  const long distance = ((host.offset - guest.offset) / unit + shift) * unit;
  const long low = guest.block->data - guest.block->origin + distance;
  resize(memory, host.block, low, low + (long)guest.block->size);
  *host.pointer = host.block->origin;
  *guest.pointer = host.block->origin + distance;
}

void make_null(struct memory *memory, int place, int step) {
  memory->nulls = checked(realloc(memory->nulls, (memory->null_count + 1) * sizeof *memory->nulls));
  char **pointer = pointer_at(memory, &memory->places[place], step, memory->places[place].first);
  memory->nulls[memory->null_count++] = (struct null){pointer, *pointer};
}

void set_nulls(const struct memory *memory, bool null) {
  for (size_t n = 0; n < memory->null_count; n++)
    *memory->nulls[n].pointer = null ? NULL : memory->nulls[n].value;
}
