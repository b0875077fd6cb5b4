/* Calls real C++ on the driver's data. Arrays of numbers and of plain structs are shared. Each block
   of other structs gets a twin that holds them as objects, whose numbers are copied back afterwards.
   A block may hold only some fields of a struct; the others are zero in its twin. */
#include "runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct twin {
  const struct block *block;
  int layout;
  long first, count; /* The elements that it holds, counted from the block's origin. */
  char *objects;
  struct twin *other; /* Of the same block. */
};

static const struct espalier_staging *staging;
static const struct memory *memory;
static struct twin **twins; /* By block. */
static void **zeros;
static size_t zero_count;

static bool holds(const struct block *block, const char *address, size_t size) {
  return address >= block->data && address + size <= block->data + block->size;
}

static const struct block *block_of(const char *pointer) {
  static size_t hit;
  const struct block *around = NULL;
  for (size_t tried = 0; tried < memory->block_count; tried++, hit++) {
    const struct block *block = &memory->blocks[hit %= memory->block_count];
    if (block->origin == pointer)
      return block;
    around = holds(block, pointer, 1) ? block : around;
  }
  return around;
}

static long rounded_down(long value, long unit) { return (value - (value < 0 ? unit - 1 : 0)) / unit; }

static void *zeroed(size_t size) {
  zeros = checked(realloc(zeros, (zero_count + 1) * sizeof *zeros));
  return zeros[zero_count++] = checked(calloc(size + 1, 1));
}

static void copy(const struct block *block, int layout, char *from, char *to, bool back);

static void copy_twin(const struct twin *twin, bool back) {
  const struct espalier_layout *layout = &staging->espalier_layouts[twin->layout];
  for (long at = 0; at < twin->count; at++)
    copy(twin->block, twin->layout, twin->block->origin + (twin->first + at) * layout->espalier_from_size,
         twin->objects + at * layout->espalier_to_size, back);
}

/* Where the object is that stands for the struct at `pointer`. */
static char *converted(char *pointer, int layout) {
  const struct block *block = layout < 0 || !pointer ? NULL : block_of(pointer);
  if (!block)
    return pointer;
  const long from_size = staging->espalier_layouts[layout].espalier_from_size;
  const long to_size = staging->espalier_layouts[layout].espalier_to_size;
  struct twin **known = &twins[block - memory->blocks];
  while (*known && (*known)->layout != layout)
    known = &(*known)->other;
  struct twin *twin = *known;
  if (!twin) {
    const long low = block->data - block->origin;
    twin = *known = checked(malloc(sizeof *twin));
    *twin = (struct twin){block, layout, rounded_down(low, from_size)};
    twin->count = rounded_down(low + (long)block->size - 1, from_size) - twin->first + 1;
    const size_t bytes = (size_t)(twin->count * to_size + 63) / 64 * 64;
    twin->objects = memset(checked(aligned_alloc(64, bytes + 64)), 0, bytes);
    copy_twin(twin, false);
  }
  return twin->objects + (rounded_down(pointer - block->origin, from_size) - twin->first) * to_size;
}

static void copy_bytes(const struct block *block, char *from, char *to, long count, bool back) {
  const long first = from < block->data ? block->data - from : 0;
  const long room = block->data + block->size - from;
  const long size = (count < room ? count : room) - first;
  if (size > 0)
    memcpy((back ? from : to) + first, (back ? to : from) + first, size);
}

static char *word_at(const struct block *block, const char *address) {
  char *word = NULL;
  if (holds(block, address, sizeof word))
    memcpy(&word, address, sizeof word);
  return word;
}

static void copy(const struct block *block, int layout, char *from, char *to, bool back) {
  const struct espalier_layout *whole = &staging->espalier_layouts[layout];
  for (int index = 0; index < whole->espalier_parts; index++) {
    const struct espalier_part *part = &staging->espalier_parts[whole->espalier_first_part + index];
    char *source = from + part->espalier_from, *target = to + part->espalier_to;
    const long count = part->espalier_count;
    if (part->espalier_kind == espalier_bytes) {
      copy_bytes(block, source, target, count, back);
    } else if (part->espalier_kind == espalier_members) {
      const struct espalier_layout *inner = &staging->espalier_layouts[part->espalier_layout];
      for (long at = 0; at < count; at++)
        copy(block, part->espalier_layout, source + at * inner->espalier_from_size,
             target + at * inner->espalier_to_size, back);
    } else if (!back) {
      uintptr_t pointer = (uintptr_t)converted(word_at(block, source), part->espalier_layout);
      if (part->espalier_kind == espalier_end)
        pointer += (uintptr_t)word_at(block, source + sizeof pointer) * count;
      else if (!pointer && count > 0)
        pointer = (uintptr_t)zeroed(count);
      memcpy(target, &pointer, sizeof pointer);
    }
  }
}

void call_on_objects(void (*version)(void **objects), const struct espalier_staging *tables,
                     const struct memory *data, int variable_count) {
  staging = tables;
  memory = data;
  twins = zeroed(memory->block_count * sizeof *twins);
  void **objects = zeroed(variable_count * sizeof *objects);
  for (int v = 0; v < variable_count; v++)
    objects[v] = converted(memory->variables[v], staging->espalier_variables[v]);
  version(objects);
  for (size_t b = 0; b < memory->block_count; b++)
    for (struct twin *twin = twins[b], *next; twin; twin = next) {
      copy_twin(twin, true);
      next = twin->other;
      free(twin->objects);
      free(twin);
    }
  while (zero_count > 0)
    free(zeros[--zero_count]);
}
