#include "core/print/helper_text.h"

#include "core/lower/affine.h"
#include "core/lower/helpers.h"
#include "core/print/thread_helper_text.h"
#include "core/print/vector_text.h"

#include <algorithm>
#include <vector>

namespace espalier {
namespace {

/// Definitions that need no others. A file has them all if it has the first of their names.
struct Helper {
  std::vector<const char*> names;
  const char* text;
};

static_assert(largestModerate == 1L << 48, "ESPALIER_MODERATE states the same limit");

const std::vector<Helper>& helpers() {
  static const std::vector<Helper> all = {
      {{helper::min}, "#define ESPALIER_MIN(a, b) ((a) < (b) ? (a) : (b))\n"},
      {{helper::max}, "#define ESPALIER_MAX(a, b) ((a) > (b) ? (a) : (b))\n"},
      {{helper::floorDivide}, "#define ESPALIER_FLOOR_DIV(n, d) ((n) / (d) - ((n) % (d) < 0))\n"},
      {{helper::sameMacro}, R"(/* Whether a macro expands as it did when the loops were made. */
#define ESPALIER_TEXT(...) #__VA_ARGS__
#define ESPALIER_SAME_MACRO(use, ...) \
  (__builtin_strcmp(ESPALIER_TEXT(use), ESPALIER_TEXT(__VA_ARGS__)) == 0)
)"},
      {{memberOpener},
       R"(/* Defines a function that gives a pointer to a private member. C++ lets an explicit
   instantiation name one. */
#define ESPALIER_OPEN(name, ...) \
  extern "C++" { namespace { \
  constexpr auto name(); \
  template <class Pointer, Pointer espalier_member> struct name##_opener { \
    friend constexpr auto name() { return espalier_member; } \
  }; \
  template struct name##_opener<decltype(__VA_ARGS__), __VA_ARGS__>; \
  } }
)"},
      {{helper::moderate}, R"(/* Whether a size leaves room for the arithmetic of the new loops. */
#define ESPALIER_MODERATE(n) (__builtin_fabs((double)(n)) <= 0x1p48)
)"},
      {{helper::roundsToNearest},
       R"(/* Whether the caller rounds to nearest and traps nothing, as other threads do. */
ESPALIER_FUNCTION int espalier_rounds_to_nearest(void) {
#ifdef __x86_64__
  return (__builtin_ia32_stmxcsr() & 0x7f80) == 0x1f80;
#else
  volatile float espalier_tiny = 1e-30f;
  volatile float espalier_up = 1 + espalier_tiny, espalier_down = 1 - espalier_tiny;
  return espalier_up <= espalier_down;
#endif
}
)"},
      {{helper::apart}, R"(/* Whether a[a0] to a[a1] share no memory with b[b0] to b[b1]. */
#define ESPALIER_AT(p, i) ((__UINTPTR_TYPE__)(p) + (__UINTPTR_TYPE__)(i) * sizeof *(p))
#define ESPALIER_APART(a, a0, a1, b, b0, b1) \
  (ESPALIER_AT(a, a1) + sizeof *(a) <= ESPALIER_AT(b, b0) || \
   ESPALIER_AT(b, b1) + sizeof *(b) <= ESPALIER_AT(a, a0))
)"},
      {{helper::disjoint, helper::note},
       R"(/* A list of pieces of memory. Those of one owner, such as a row, count as one. */
struct espalier_piece {
  __UINTPTR_TYPE__ espalier_key, espalier_begin, espalier_end;
  int espalier_written;
};
struct espalier_pieces {
  struct espalier_piece *espalier_items;
  long espalier_count, espalier_room;
  int espalier_failed;
};
/* Adds a piece to the list, or joins it with the last one if that has the same owner. */
ESPALIER_FUNCTION void espalier_add(struct espalier_pieces *espalier_list,
                                    struct espalier_piece espalier_new) {
  const long espalier_n = espalier_list->espalier_count;
  struct espalier_piece *espalier_all = espalier_list->espalier_items;
  if (espalier_n > 0 && espalier_all[espalier_n - 1].espalier_key == espalier_new.espalier_key) {
    struct espalier_piece *espalier_last = &espalier_all[espalier_n - 1];
    if (espalier_new.espalier_begin < espalier_last->espalier_begin)
      espalier_last->espalier_begin = espalier_new.espalier_begin;
    if (espalier_new.espalier_end > espalier_last->espalier_end)
      espalier_last->espalier_end = espalier_new.espalier_end;
    espalier_last->espalier_written |= espalier_new.espalier_written;
    return;
  }
  if (espalier_n == espalier_list->espalier_room) {
    espalier_all = (struct espalier_piece *)__builtin_realloc(
        espalier_all, (2 * espalier_n + 64) * sizeof *espalier_all);
    espalier_list->espalier_failed |= !espalier_all;
    if (!espalier_all)
      return;
    espalier_list->espalier_items = espalier_all;
    espalier_list->espalier_room = 2 * espalier_n + 64;
  }
  espalier_all[espalier_list->espalier_count++] = espalier_new;
}
#define ESPALIER_NOTE(list, owner, p, first, last, written) \
  espalier_add(&(list), (struct espalier_piece){(__UINTPTR_TYPE__)(owner), \
      (__UINTPTR_TYPE__)(p) + (__UINTPTR_TYPE__)(first) * sizeof *(p), \
      (__UINTPTR_TYPE__)(p) + ((__UINTPTR_TYPE__)(last) + 1) * sizeof *(p), written})
/* Shell sort, by key. */
ESPALIER_FUNCTION void espalier_sort(struct espalier_piece *espalier_all, long espalier_n) {
  long espalier_gap = espalier_n, espalier_i, espalier_j;
  while (espalier_gap > 1) {
    espalier_gap = espalier_gap < 5 ? 1 : espalier_gap * 5 / 11;
    for (espalier_i = espalier_gap; espalier_i < espalier_n; espalier_i++) {
      const struct espalier_piece espalier_moved = espalier_all[espalier_i];
      for (espalier_j = espalier_i - espalier_gap;
           espalier_j >= 0 && espalier_all[espalier_j].espalier_key > espalier_moved.espalier_key;
           espalier_j -= espalier_gap)
        espalier_all[espalier_j + espalier_gap] = espalier_all[espalier_j];
      espalier_all[espalier_j + espalier_gap] = espalier_moved;
    }
  }
}
/* Whether no written piece overlaps a piece of another owner. It frees the list. */
ESPALIER_FUNCTION int espalier_disjoint(struct espalier_pieces *espalier_list) {
  struct espalier_piece *espalier_all = espalier_list->espalier_items;
  const long espalier_noted = espalier_list->espalier_count;
  __UINTPTR_TYPE__ espalier_used_to = 0, espalier_written_to = 0;
  int espalier_apart = !espalier_list->espalier_failed;
  long espalier_i;
  espalier_sort(espalier_all, espalier_noted);
  espalier_list->espalier_count = 0;
  for (espalier_i = 0; espalier_i < espalier_noted; espalier_i++)
    espalier_add(espalier_list, espalier_all[espalier_i]);
  for (espalier_i = 0; espalier_i < espalier_list->espalier_count; espalier_i++)
    espalier_all[espalier_i].espalier_key = espalier_all[espalier_i].espalier_begin;
  espalier_sort(espalier_all, espalier_list->espalier_count);
  for (espalier_i = 0; espalier_i < espalier_list->espalier_count; espalier_i++) {
    const struct espalier_piece espalier_next = espalier_all[espalier_i];
    espalier_apart &= espalier_next.espalier_begin >=
                      (espalier_next.espalier_written ? espalier_used_to : espalier_written_to);
    if (espalier_next.espalier_end > espalier_used_to)
      espalier_used_to = espalier_next.espalier_end;
    if (espalier_next.espalier_written && espalier_next.espalier_end > espalier_written_to)
      espalier_written_to = espalier_next.espalier_end;
  }
  __builtin_free(espalier_list->espalier_items);
  return espalier_apart;
}
)"},
      {{helper::allocate, helper::release},
       R"(/* Memory for some parts of that size, each at the start of a cache line; or null. */
ESPALIER_FUNCTION void *espalier_allocate(int espalier_parts,
                                          double espalier_bytes) {
  const double espalier_total = espalier_parts * (espalier_bytes + 64) + 64;
  unsigned char *espalier_block =
      espalier_total < 0x1p47 && espalier_total < (double)__PTRDIFF_MAX__
          ? (unsigned char *)__builtin_malloc((__SIZE_TYPE__)espalier_total) : 0;
  const int espalier_skipped = 64 - (int)((__UINTPTR_TYPE__)espalier_block % 64);
  if (!espalier_block)
    return 0;
  espalier_block[espalier_skipped - 1] = (unsigned char)espalier_skipped;
  return espalier_block + espalier_skipped;
}
ESPALIER_FUNCTION void espalier_release(void *espalier_memory) {
  unsigned char *espalier_start = (unsigned char *)espalier_memory;
  if (espalier_start)
    __builtin_free(espalier_start - espalier_start[-1]);
}
)"},
      {{helper::takeStatus}, helper_text::status},
      {{helper::teamPointer, helper::teamAgrees}, helper_text::team},
      {{helper::bits}, helper_text::bits},
      {{helper::digest}, helper_text::digest},
      {{helper::threadPart, helper::threadCount}, R"(#ifdef _OPENMP
#ifdef __cplusplus
#include <omp.h>
#else
extern int omp_get_max_threads(void), omp_get_thread_num(void);
#endif
#define ESPALIER_THREADS() omp_get_max_threads()
#define ESPALIER_THREAD() omp_get_thread_num()
#else
#define ESPALIER_THREADS() 1
#define ESPALIER_THREAD() 0
#endif
/* The calling thread's part of memory from espalier_allocate. */
ESPALIER_FUNCTION void *espalier_thread_part(void *espalier_memory,
                                             double espalier_bytes) {
  const __SIZE_TYPE__ espalier_lines = ((__SIZE_TYPE__)espalier_bytes + 63) / 64;
  return (char *)espalier_memory + ESPALIER_THREAD() * espalier_lines * 64;
}
)"}};
  return all;
}

} // namespace

std::string helperDefinitions(const std::set<std::string>& called,
                              const std::set<std::string>& present, Linkage linkage) {
  const auto isFunction = [](std::string_view name) { return name.starts_with("espalier_"); };
  std::string text;
  bool functions = false;
  for (const Helper& one : helpers()) {
    if (present.contains(one.names.front()) ||
        std::ranges::none_of(one.names, [&](const char* name) { return called.contains(name); }))
      continue;
    text += one.text;
    functions = functions || std::ranges::any_of(one.names, isFunction);
  }
  if (functions && !present.contains("ESPALIER_FUNCTION"))
    text.insert(0, linkage == Linkage::Internal
                       ? "#define ESPALIER_FUNCTION __attribute__((__unused__)) static\n"
                       : "/* An inline function may not call a static one. */\n"
                         "#define ESPALIER_FUNCTION __attribute__((__weak__))\n");
  text += vectorDefinitions(called, present);
  return text.empty() ? text : "/* Helpers of the loops that Espalier made. */\n" + text + "\n";
}

} // namespace espalier
