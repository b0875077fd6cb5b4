/* What the generated code of one region offers to the driver. Both sides include this file.
   It lands inside the user's translation unit, so every name is prefixed. */
#ifndef ESPALIER_GLUE_H
#define ESPALIER_GLUE_H

enum espalier_kind {
  espalier_signed,
  espalier_unsigned,
  espalier_bool,
  espalier_real,
  espalier_complex,
  espalier_opaque /* Structs, pointers and the like: plain bytes. */
};

struct espalier_type {
  enum espalier_kind espalier_kind;
  long espalier_size;
};

/* The address of a place's element, whose type it gives too. For a step from 0, the address of that
   pointer on the way to the element. */
typedef void* espalier_locator(void** espalier_variables, int espalier_step,
                               const long* espalier_at, struct espalier_type* espalier_type);
enum { espalier_element = -1 };

/* Stores the user's expression in an element. */
typedef void espalier_setter(void** espalier_variables, const long* espalier_at);

struct espalier_place {
  espalier_locator* espalier_locate;
  espalier_setter* espalier_set; /* May be null. */
};

struct espalier_glue {
  int espalier_variable_count;
  const long* espalier_variable_sizes;
  const struct espalier_place* espalier_places;
};

#endif
