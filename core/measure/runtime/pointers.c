/* Pointers in structs, which the code may exchange or move. Those of rows it never changes. */
#include "runtime.h"

#include <stdint.h>
#include <stdlib.h>

static struct saved {
  char **pointer;
  char *value;
} *saved;
static int count;

void find_pointers(const struct memory *memory) {
  saved = checked(realloc(saved, (memory->place_count * max_steps + 1) * sizeof *saved));
  count = 0;
  for (int index = 0; index < memory->place_count; index++) {
    const struct place *place = &memory->places[index];
    struct espalier_type type;
    for (int step = 0; step < place->steps && place->subscripts[step] == 0; step++)
      saved[count++].pointer =
          place->code.espalier_locate(memory->variables, step, place->first, &type);
  }
}

void save_pointers(void) {
  for (int at = 0; at < count; at++)
    saved[at].value = *saved[at].pointer;
}

void put_pointers_back(struct memory *memory) {
  memory->pointers = 0;
  for (int at = 0; at < count; at++)
    memory->pointers =
        memory->pointers * 0x9e3779b97f4a7c15U + (uintptr_t)*saved[at].pointer;
  for (int at = 0; at < count; at++)
    *saved[at].pointer = saved[at].value;
}
