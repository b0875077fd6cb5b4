/* Changes the input to that of a call which was captured in a whole program. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

struct part {
  struct place place; /* With the captured box. */
  bool stored;
  long host; /* The part whose memory it shares, or -1. */
  long offset;
  /* The last pointer on the way to it, that pointer's block, and how far on its first element is. */
  char **pointer;
  struct block *block;
  long first;
};

static struct part read_part(const struct memory *memory, char **text) {
  struct part part = {.place = memory->places[strtol(*text, text, 10)]};
  part.stored = strtol(*text, text, 10);
  part.host = strtol(*text, text, 10);
  part.offset = strtol(*text, text, 10);
  for (int d = 0; d < part.place.rank; d++) {
    part.place.first[d] = strtol(*text, text, 10);
    part.place.last[d] = strtol(*text, text, 10);
  }
  if (part.place.steps > 0) {
    struct espalier_type type;
    const char *address = element(memory, &part.place, part.place.first, &type);
    part.pointer = part.place.code.espalier_locate(memory->variables, part.place.steps - 1,
                                                   part.place.first, &type);
    part.block = block_at(memory, address);
    part.first = address - *part.pointer;
  }
  return part;
}

/* A block moves when it grows, so the pointers are set only once every host holds its guests. */
static void share_memory(struct memory *memory, const struct part *parts, long count) {
  for (int grown = 0; grown < 2; grown++)
    for (const struct part *guest = parts; guest < parts + count; guest++) {
      const struct part *host = guest->host < 0 ? NULL : &parts[guest->host];
      if (!host || !host->block || !guest->block || host->block == guest->block)
        continue;
      const long distance = host->first + guest->offset - guest->first;
      const long low = guest->block->data - guest->block->origin + distance;
      if (grown) {
        *host->pointer = host->block->origin;
        *guest->pointer = host->block->origin + distance;
      } else {
        resize(memory, host->block, low, low + (long)guest->block->size);
      }
    }
}

static void read_elements(const struct memory *memory, const struct place *place, FILE *source) {
  long at[max_rank];
  for (bool more = first_element(place, at); more; more = next_element(place, at, place->rank)) {
    struct espalier_type type;
    char *address = element(memory, place, at, &type);
    if (fread(address, type.espalier_size, 1, source) != 1)
      give_up("layout");
  }
}

void replay(struct memory *memory, char *request, FILE *source) {
  const long count = strtol(request, &request, 10);
  struct part *parts = checked(calloc(count + 1, sizeof *parts));
  for (long index = 0; index < count; index++)
    parts[index] = read_part(memory, &request);
  share_memory(memory, parts, count);
  for (long index = 0; index < count; index++)
    if (parts[index].stored)
      read_elements(memory, &parts[index].place, source);
  fgetc(source); /* The end of the command. */
  free(parts);
  for (struct block *block = memory->blocks; block < memory->blocks + memory->block_count; block++) {
    block->input = checked(realloc(block->input, block->size + 1));
    memcpy(block->input, block->data, block->size);
  }
}
