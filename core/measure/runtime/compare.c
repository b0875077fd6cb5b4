/* Keeps the original's results, and compares another version's with them. */
#include "runtime.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number of floating-point values in an element. */
static int parts(struct espalier_type type) {
  return type.espalier_kind == espalier_real ? 1 : type.espalier_kind == espalier_complex ? 2 : 0;
}

static long double load_real(const char *address, struct espalier_type type, int part) {
  const long size = type.espalier_size / parts(type);
  address += part * size;
  return size == sizeof(float)    ? *(const float *)address
         : size == sizeof(double) ? *(const double *)address
                                  : *(const long double *)address;
}

static char *expected_contents(const struct block *block) {
  return block->expected ? block->expected : block->input;
}

static const char *expected_at(const struct memory *memory, const char *address) {
  const struct block *block = block_at(memory, address);
  return expected_contents(block) + (address - block->data);
}

static void count_results(const struct memory *memory, const struct place *place,
                          struct census *census) {
  long at[max_rank];
  for (bool more = first_element(place, at); more; more = next_element(place, at, place->rank)) {
    struct espalier_type type;
    const char *address = element(memory, place, at, &type);
    const struct block *block = block_at(memory, address);
    if (memcmp(address, block->input + (address - block->data), type.espalier_size) == 0)
      continue;
    bool finite = true, subnormal = false;
    for (int part = 0; part < parts(type); part++) {
      const long double size = fabsl(load_real(address, type, part));
      const bool single = type.espalier_size / parts(type) == sizeof(float);
      finite &= size <= LDBL_MAX;
      subnormal |= size > 0 && size < (single ? FLT_MIN : DBL_MIN);
    }
    census->changed++;
    census->non_finite += !finite;
    census->subnormal += subnormal;
  }
}

struct census keep(struct memory *memory) {
  for (size_t b = 0; b < memory->block_count; b++) {
    struct block *block = &memory->blocks[b];
    if (!block->expected && memcmp(block->data, block->input, block->size) != 0)
      block->expected = checked(malloc(block->size));
    if (block->expected)
      memcpy(block->expected, block->data, block->size);
  }
  memory->expected_pointers = memory->pointers;
  struct census census = {0, 0, 0};
  for (int index = 0; index < memory->place_count; index++)
    if (memory->places[index].role == role_result)
      count_results(memory, &memory->places[index], &census);
  return census;
}

static void show(char *text, size_t room, const char *address, struct espalier_type type) {
  const long size = type.espalier_size;
  const int digits = parts(type) && size / parts(type) == sizeof(float) ? 9 : 17;
  if (parts(type) == 1) {
    snprintf(text, room, "%.*Lg", digits, load_real(address, type, 0));
  } else if (parts(type) == 2) {
    snprintf(text, room, "%.*Lg%+.*Lgi", digits, load_real(address, type, 0), digits,
             load_real(address, type, 1));
  } else if (type.espalier_kind == espalier_opaque) {
    int used = snprintf(text, room, "0x");
    for (long byte = 0; byte < size && (size_t)used + 3 < room; byte++)
      used += snprintf(text + used, room - used, "%02x", (unsigned char)address[byte]);
  } else {
    const int64_t value = size == 1   ? *(const int8_t *)address
                          : size == 2 ? *(const int16_t *)address
                          : size == 4 ? *(const int32_t *)address
                                      : *(const int64_t *)address;
    if (type.espalier_kind == espalier_signed)
      snprintf(text, room, "%lld", (long long)value);
    else
      snprintf(text, room, "%llu", (unsigned long long)value & ~0ULL >> (64 - 8 * size));
  }
}

/* The mean size of a place's expected values. Sums that cancel are judged against it. */
static long double typical_size(const struct memory *memory, const struct place *place) {
  long double total = 0, count = 0;
  long at[max_rank];
  for (bool more = first_element(place, at); more; more = next_element(place, at, place->rank)) {
    struct espalier_type type;
    const char *address = element(memory, place, at, &type);
    for (int part = 0; part < parts(type); part++) {
      const long double value = load_real(expected_at(memory, address), type, part);
      total += isfinite(value) ? fabsl(value) : 0;
      count++;
    }
  }
  return count > 0 ? total / count : 0;
}

/* A NaN's sign and payload depend on the order of operands, which compilers are free to choose. */
static bool agree(const char *expected, const char *found, struct espalier_type type,
                  double tolerance, long double typical) {
  if (parts(type) == 0)
    return memcmp(expected, found, type.espalier_size) == 0;
  for (int part = 0; part < parts(type); part++) {
    const long double a = load_real(expected, type, part), b = load_real(found, type, part);
    const bool same = (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
    const long double scale = fabsl(a) > typical ? fabsl(a) : typical;
    if (!same && !(tolerance > 0 && isfinite(a) && fabsl(a - b) <= tolerance * scale))
      return false;
  }
  return true;
}

/* Overwrites the elements that pass with their expected values, so that only strays remain. */
static bool place_differs(const struct memory *memory, const struct place *place, double tolerance,
                          struct difference *difference) {
  const long double typical = tolerance > 0 ? typical_size(memory, place) : 0;
  long *at = difference->at;
  for (bool more = first_element(place, at); more; more = next_element(place, at, place->rank)) {
    struct espalier_type type;
    char *found = element(memory, place, at, &type);
    const char *expected = expected_at(memory, found);
    if (place->role != role_scratch && !agree(expected, found, type, tolerance, typical)) {
      show(difference->expected, sizeof difference->expected, expected, type);
      show(difference->found, sizeof difference->found, found, type);
      return true;
    }
    memcpy(found, expected, type.espalier_size);
  }
  return false;
}

static const struct block *changed_block(const struct memory *memory) {
  for (size_t b = 0; b < memory->block_count; b++) {
    const struct block *block = &memory->blocks[b];
    if (memcmp(block->data, expected_contents(block), block->size) != 0)
      return block;
  }
  return NULL;
}

bool differs(struct memory *memory, double tolerance, struct difference *difference) {
  for (int index = 0; index < memory->place_count; index++)
    if (memory->places[index].role == role_scratch)
      place_differs(memory, &memory->places[index], 0, difference);
  const struct block *stray = overrun(memory);
  if (!stray && changed_block(memory)) {
    for (int index = 0; index < memory->place_count; index++) {
      *difference = (struct difference){.place = index};
      if (place_differs(memory, &memory->places[index], tolerance, difference))
        return true;
    }
    stray = changed_block(memory);
  }
  *difference = (struct difference){.place = stray ? stray->place : -1, .stray = true};
  return stray || memory->pointers != memory->expected_pointers;
}
