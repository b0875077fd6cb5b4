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
   pointer on the way to the element, or null if that step is an array and no pointer. */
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

#define ESPALIER_TYPE_OF(x)                                                                        \
  (struct espalier_type) {                                                                         \
    _Generic((x),                                                                                  \
        _Bool: espalier_bool,                                                                      \
        char: (char)-1 < 0 ? espalier_signed : espalier_unsigned,                                  \
        signed char: espalier_signed,                                                              \
        short: espalier_signed,                                                                    \
        int: espalier_signed,                                                                      \
        long: espalier_signed,                                                                     \
        long long: espalier_signed,                                                                \
        unsigned char: espalier_unsigned,                                                          \
        unsigned short: espalier_unsigned,                                                         \
        unsigned: espalier_unsigned,                                                               \
        unsigned long: espalier_unsigned,                                                          \
        unsigned long long: espalier_unsigned,                                                     \
        float: espalier_real,                                                                      \
        double: espalier_real,                                                                     \
        long double: espalier_real,                                                                \
        float _Complex: espalier_complex,                                                          \
        double _Complex: espalier_complex,                                                         \
        long double _Complex: espalier_complex,                                                    \
        default: espalier_opaque),                                                                 \
        sizeof(x)                                                                                  \
  }

#define ESPALIER_IF_POINTER(x)                                                                     \
  (__builtin_types_compatible_p(__typeof__(x), __typeof__(&*(x))) ? (char*)&(x) : (char*)0)

/* The generated functions work on copies of the variables. This maps an address within the copy
   of a variable to the variable's own storage. */
static inline void* espalier_rebase(const volatile void* espalier_address,
                                    const volatile void* espalier_copy, long espalier_size,
                                    void* espalier_storage) {
  const unsigned long espalier_offset =
      (unsigned long)espalier_address - (unsigned long)espalier_copy;
  return espalier_offset < (unsigned long)espalier_size ? (char*)espalier_storage + espalier_offset
                                                        : (void*)espalier_address;
}

#endif
