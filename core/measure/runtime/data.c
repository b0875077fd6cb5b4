/* Seeded input data. An element's value depends only on the seed, its place and its subscripts. */
#include "runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct source {
  enum flavour flavour;
  uint64_t seed;
  long index_limit;
  enum indices indices;
  bool narrow; /* Integers take few values, so that tests for equality go both ways. */
};

static uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15U + 1;
  state = (state ^ state >> 32) * 0xd6e8feb86659fd93U;
  return state ^ state >> 29;
}

static void store_real(char *address, long size, double value) {
  if (size == sizeof(float))
    *(float *)address = (float)value;
  else if (size == sizeof(double))
    *(double *)address = value;
  else
    *(long double *)address = value;
}

static void store_integer(char *address, long size, int64_t value) {
  if (size == 1)
    *(int8_t *)address = (int8_t)value;
  else if (size == 2)
    *(int16_t *)address = (int16_t)value;
  else if (size == 4)
    *(int32_t *)address = (int32_t)value;
  else
    *(int64_t *)address = value;
}

void store(char *address, struct espalier_type type, long double value) {
  if (type.espalier_kind == espalier_real)
    store_real(address, type.espalier_size, (double)value);
  else if (type.espalier_kind == espalier_complex)
    store_real(address, type.espalier_size / 2, (double)value);
  else
    store_integer(address, type.espalier_size, value < 0 ? (int64_t)value : (int64_t)(uint64_t)value);
}

static uint64_t random_bits(const struct source *source, const struct place *place, const long *at) {
  const int rank = place->rank;
  const bool mirror = source->flavour == flavour_dominant && rank >= 2 && at[rank - 1] > at[rank - 2];
  uint64_t bits = source->seed;
  for (int d = 0; d < rank; d++)
    bits = mix(bits, at[mirror && d >= rank - 2 ? 2 * rank - 3 - d : d]);
  return mix(bits, rank);
}

static double random_real(const struct source *source, const struct place *place, const long *at,
                          uint64_t bits) {
  const int rank = place->rank;
  const double unit = (double)((bits >> 11) + 1) * 0x1p-53;
  if (source->flavour == flavour_signed)
    return 2 * unit - 1;
  if (source->flavour == flavour_positive || rank == 0)
    return unit;
  const double length = (double)(place->last[rank - 1] - place->first[rank - 1] + 1);
  if (source->flavour == flavour_small)
    return unit / (2 * length);
  return rank >= 2 && at[rank - 1] == at[rank - 2] ? 1 + unit : (unit - 0.5) / length;
}

/* The element's position in its box, from 0, and in `count` how many there are. */
static long position_in(const struct place *place, const long *at, long *count) {
  long position = 0;
  *count = 1;
  for (int d = 0; d < place->rank; d++) {
    const long length = place->last[d] - place->first[d] + 1;
    position = position * length + at[d] - place->first[d];
    *count *= length;
  }
  return position;
}

/* The elements share out the values below the limit, in their order. */
static int64_t random_bound(const struct place *place, const long *at, long limit, uint64_t bits) {
  if (place->bounds == bounds_counts)
    return bits % limit;
  long count = 0;
  const long position = position_in(place, at, &count);
  const bool exact = place->bounds == bounds_starts || (place->bounds == bounds_offsets && position == 0);
  const double within = exact ? 0 : (double)(bits % 1024) / 1024;
  return (int64_t)(((double)position + within) * (double)limit / (double)count);
}

static int64_t random_index(const struct source *source, const struct place *place, const long *at,
                            struct espalier_type type, long limit, uint64_t bits) {
  /* A scalar is more often a stride, a width or a flag than a subscript. */
  if (place->rank == 0) {
    const int64_t value = source->narrow && source->flavour == flavour_signed ? bits % 4 : 1 + bits % 3;
    return value < limit ? value : limit - 1;
  }
  if (source->indices >= indices_chains) {
    const long own = at[0] < limit ? at[0] : limit;
    if (own > 0)
      return bits % own;
    return source->indices == indices_chains && type.espalier_kind == espalier_signed ? -1 : 0;
  }
  const int64_t index = bits % limit;
  return index == 0 && source->flavour != flavour_signed && limit > 1 ? 1 : index;
}

static int64_t random_integer(const struct source *source, const struct place *place, const long *at,
                              struct espalier_type type, uint64_t bits) {
  const long largest = type.espalier_size == 1 ? 127 : type.espalier_size == 2 ? 32767 : INT32_MAX;
  const long wanted = place->bounds != bounds_none ? place->bound_limit : source->index_limit;
  const long limit = wanted < largest ? wanted : largest;
  if (limit > 0)
    return place->bounds != bounds_none ? random_bound(place, at, limit, bits)
                                        : random_index(source, place, at, type, limit, bits);
  const long top = source->narrow ? 3 : 99;
  if (source->flavour != flavour_signed)
    return 1 + bits % top;
  return type.espalier_kind == espalier_signed ? (int64_t)(bits % (2 * top + 1)) - top
                                               : (int64_t)(bits % (top + 1));
}

static void store_random(const struct source *source, const struct place *place, const long *at,
                         char *address, struct espalier_type type) {
  uint64_t bits = random_bits(source, place, at);
  const long size = type.espalier_size;
  switch (type.espalier_kind) {
  case espalier_real:
    store_real(address, size, random_real(source, place, at, bits));
    break;
  case espalier_complex:
    store_real(address, size / 2, random_real(source, place, at, bits));
    store_real(address + size / 2, size / 2, random_real(source, place, at, mix(bits, 1)));
    break;
  case espalier_bool:
    *address = (char)(bits & 1);
    break;
  case espalier_opaque:
    /* Bytes from 0x38 to 0x3f make an ordinary number in every floating-point format. */
    for (long byte = 0; byte < size; byte++, bits = mix(bits, byte))
      address[byte] = (char)(0x38 | (bits & 7));
    break;
  default:
    store_integer(address, size, random_integer(source, place, at, type, bits));
  }
}

static void fill_place(const struct memory *memory, const struct place *place,
                       const struct source *source) {
  long at[max_rank];
  for (bool more = first_element(place, at); more; more = next_element(place, at, place->rank)) {
    struct espalier_type type;
    char *address = element(memory, place, at, &type);
    if (place->code.espalier_set)
      place->code.espalier_set(memory->variables, at);
    else if (place->fixed)
      store(address, type, place->value);
    else
      store_random(source, place, at, address, type);
  }
}

void fill(struct memory *memory, enum flavour flavour, unsigned long seed, long index_limit,
          enum indices indices) {
  /* Parameters come first among the places, and must win where an array holds them too. */
  for (int pass = 0; pass < 2; pass++)
    for (int index = 0; index < memory->place_count; index++) {
      const struct place *place = &memory->places[index];
      const struct source source = {flavour, mix(mix(0, seed), index), index_limit, indices,
                                    seed % 2 == 1};
      if ((place->fixed || place->code.espalier_set) == pass)
        fill_place(memory, place, &source);
    }
  for (size_t b = 0; b < memory->block_count; b++) {
    struct block *block = &memory->blocks[b];
    if (!block->input)
      block->input = checked(malloc(block->size + 1));
    memcpy(block->input, block->data, block->size);
    free(block->expected);
    block->expected = NULL;
  }
}

void restore(const struct memory *memory) {
  for (size_t b = 0; b < memory->block_count; b++)
    if (memory->blocks[b].expected)
      memcpy(memory->blocks[b].data, memory->blocks[b].input, memory->blocks[b].size);
}
