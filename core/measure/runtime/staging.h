/* How the structs of a C++ region's translation become the objects that its real code takes. The
   reader writes these tables, the driver follows them, and the user's file is built with the rest.
 */
#ifndef ESPALIER_STAGING_H
#define ESPALIER_STAGING_H

enum espalier_part_kind {
  espalier_bytes,   /* So many bytes, as they are. */
  espalier_members, /* So many objects of another layout. */
  espalier_pointer, /* To such objects. If it is null and has a count, to so many zero bytes. */
  espalier_end /* A container's end, from its pointer and size. Its elements have `count` bytes. */
};

struct espalier_part {
  enum espalier_part_kind espalier_kind;
  long espalier_from, espalier_to; /* Offsets in the struct and in the object. */
  long espalier_count;
  int espalier_layout; /* -1 if struct and object are alike. */
};

struct espalier_layout {
  long espalier_from_size, espalier_to_size;
  int espalier_first_part, espalier_parts;
};

struct espalier_staging {
  const struct espalier_part* espalier_parts;
  const struct espalier_layout* espalier_layouts;
  const int* espalier_variables; /* The layout of each. */
};

#ifdef __cplusplus
#pragma GCC visibility push(default)
extern "C" {
int espalier_outcome;
extern const struct espalier_staging espalier_staging;
void espalier_call(void** espalier_objects);
}
#pragma GCC visibility pop

template <class T>
struct espalier_plain {
  typedef T type;
};
template <class T>
struct espalier_plain<T&> {
  typedef T type;
};
template <class T>
struct espalier_plain<T&&> {
  typedef T type;
};

/* What stands at an address; and an object for a variable on whose value nothing depends. */
template <class T>
typename espalier_plain<T>::type& espalier_object(void* espalier_at) {
  return *(typename espalier_plain<T>::type*)espalier_at;
}
template <class T>
typename espalier_plain<T>::type& espalier_zero() {
  alignas(64) static char espalier_zeros[sizeof(T)];
  return espalier_object<T>(espalier_zeros);
}

/* A global variable holds the driver's value for as long as the region runs. */
template <class T>
void espalier_exchange(T& espalier_global, void* espalier_at) {
  for (unsigned long espalier_byte = 0; espalier_byte < sizeof(T); espalier_byte++) {
    char* espalier_own = (char*)__builtin_addressof(espalier_global) + espalier_byte;
    const char espalier_kept = *espalier_own;
    *espalier_own = ((char*)espalier_at)[espalier_byte];
    ((char*)espalier_at)[espalier_byte] = espalier_kept;
  }
}

/* The region stands in a lambda in its own place, so that each name means what it does there. The
   function around it never runs: naming `espalier_bound` is enough to make the lambda the entry. It
   captures at most `this`, so a pointer can stand for its closure. */
static void (*espalier_entry)(void** espalier_objects, void* espalier_closure);
template <class Lambda, bool chosen>
struct espalier_binding {
  static void espalier_enter(void** espalier_objects, void* espalier_closure) {
    (*(Lambda*)espalier_closure)(espalier_objects);
  }
  static bool espalier_bound;
};
template <class Lambda, bool chosen>
bool espalier_binding<Lambda, chosen>::espalier_bound = chosen && (espalier_entry = espalier_enter);
#endif

#endif
