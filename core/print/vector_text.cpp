#include "core/print/vector_text.h"

#include "core/lower/vector_helpers.h"

#include <fmt/format.h>

#include <array>

namespace espalier {
namespace {

constexpr long mostLanes = 256;

// These are macros, since passing a vector to a function depends on the processor's flags.
constexpr std::array<std::pair<const char*, const char*>, 10> macros = {{
    {helper::all, R"(/* A vector with x in all its lanes. */
#define ESPALIER_ALL(type, x) __extension__({ const type espalier_0 = {0}; (espalier_0 + 1) * (x); })
)"},
    {helper::each, R"(/* A vector whose lanes are computed one by one. */
#define ESPALIER_EACH(type, lane, ...) __extension__({ \
  type espalier_v = {0}; \
  _Pragma("GCC unroll 64") \
  for (int lane = 0; lane < (int)(sizeof espalier_v / sizeof espalier_v[0]); lane++) \
    espalier_v[lane] = (__VA_ARGS__); \
  espalier_v; })
)"},
    {helper::loadWhere,
     R"(/* A vector of the elements in the lanes where the mask is set, and 0 in the others. */
#define ESPALIER_LOAD_WHERE(type, mask, lane, ...) __extension__({ \
  type espalier_0 = {0}; \
  ESPALIER_LANES(espalier_0) espalier_w = {espalier_0}; \
  ESPALIER_IN_MASK(mask, lane) espalier_w.each[lane] = espalier_m.each[lane] ? (__VA_ARGS__) : 0; \
  espalier_w.all; })
)"},
    {helper::storeWhere, R"(/* Stores only the lanes where the mask is set. */
#define ESPALIER_STORE_WHERE(v, mask, lane, ...) do { \
  const ESPALIER_LANES(v) espalier_w = {v}; \
  ESPALIER_IN_MASK(mask, lane) if (espalier_m.each[lane]) (__VA_ARGS__) = espalier_w.each[lane]; \
  } while (0)
)"},
    {helper::any, R"(/* Whether any lane of the mask is set. */
#define ESPALIER_ANY(mask) __extension__({ \
  long long espalier_set = 0; \
  const union { __typeof__(mask) all; long long each[sizeof(mask) / 8]; } espalier_a = {mask}; \
  for (unsigned espalier_i = 0; espalier_i < sizeof(mask) / 8; espalier_i++) \
    espalier_set |= espalier_a.each[espalier_i]; \
  espalier_set != 0; })
)"},
    {helper::widen,
     R"(/* Narrow integers in wider lanes. gcc finds the one instruction only lane by lane. */
#define ESPALIER_IN_TWO_STEPS(type, half, v) __builtin_convertvector(__builtin_convertvector(v, half), type)
#if !defined(__clang__) && __GNUC__ >= 12 && defined(__AVX2__)
#define ESPALIER_WIDEN(type, half, v) __extension__({ \
  const __typeof__(v) espalier_n = (v); \
  sizeof(type) > __BIGGEST_ALIGNMENT__ ? ESPALIER_IN_TWO_STEPS(type, half, espalier_n) \
      : ESPALIER_EACH(type, espalier_i, espalier_n[espalier_i]); })
#else
#define ESPALIER_WIDEN ESPALIER_IN_TWO_STEPS
#endif
)"},
    {helper::toDouble, R"(/* Floats as doubles. gcc finds the one instruction only lane by lane. */
#if !defined(__clang__) && __GNUC__ >= 12
#define ESPALIER_TO_DOUBLE(type, v) __extension__({ \
  const __typeof__(v) espalier_n = (v); \
  sizeof(type) > __BIGGEST_ALIGNMENT__ ? __builtin_convertvector(espalier_n, type) \
      : ESPALIER_EACH(type, espalier_i, espalier_n[espalier_i]); })
#else
#define ESPALIER_TO_DOUBLE(type, v) __builtin_convertvector(v, type)
#endif
)"},
    {helper::select, R"(/* The lanes of a where the mask is set, and else those of b. */
#define ESPALIER_SELECT(type, mask, a, b) \
  ((type)((__typeof__((mask) | 0))(b) ^ \
          (((__typeof__((mask) | 0))(a) ^ (__typeof__((mask) | 0))(b)) & (mask))))
)"},
    {helper::rootFailed, R"(/* The lanes in which a square root has no result. */
#define ESPALIER_ROOT_FAILED(x, root) (((x) == (x)) & ((root) != (root)))
)"},
    {helper::reportRoots, R"(/* Sets errno as sqrt does, if any lane of the mask is set. */
#define ESPALIER_REPORT_ROOTS(mask) do { \
  int espalier_any = 0; \
  for (unsigned espalier_i = 0; espalier_i < sizeof(mask) / sizeof(int); espalier_i++) \
    espalier_any |= (mask)[espalier_i]; \
  if (espalier_any) { \
    volatile double espalier_x = -1; \
    espalier_x = __builtin_sqrt(espalier_x); \
  } } while (0)
)"},
}};

constexpr const char* maskedLoop =
    R"(/* A loop over the lanes of a mask, which compilers turn into one instruction. */
#define ESPALIER_LANES(v) union { __typeof__(v) all; __typeof__((v)[0]) each[sizeof(v) / sizeof((v)[0])]; }
#ifdef __clang__
#define ESPALIER_ANY_ORDER
#else
#define ESPALIER_ANY_ORDER _Pragma("GCC ivdep")
#endif
#define ESPALIER_IN_MASK(mask, lane) \
  const ESPALIER_LANES(mask) espalier_m = {mask}; \
  ESPALIER_ANY_ORDER _Pragma("GCC unroll 1") \
  for (long lane = 0; lane < (long)(sizeof(mask) / sizeof((mask)[0])); lane++)
)";

std::string typeDefinitions(const Type& vector) {
  return fmt::format("typedef {} {} __attribute__((__vector_size__({})));\n"
                     "typedef {} {} __attribute__((__aligned__(1), __may_alias__));\n",
                     vector.target().name, vector.name, vector.bytes(), vector.name,
                     helper::unaligned(vector, false).name);
}

/// gcc has no square root of a vector but the processor's own.
std::string rootDefinition(const Type& vector) {
  const std::string name = helper::squareRoot(vector);
  const bool single = vector.target().bits == 32;
  std::string text = fmt::format("#if defined(__clang__) && __clang_major__ >= 18\n"
                                 "#define {}(v) __builtin_elementwise_sqrt(v)\n",
                                 name);
  struct Instruction {
    long bytes;
    const char* feature;
    const char* call;
  };
  for (const Instruction& one :
       {Instruction{16, "__SSE2__", "(v)"}, Instruction{32, "__AVX__", "256(v)"},
        Instruction{64, "__AVX512F__", "512_mask(v, v, -1, 4)"}})
    if (one.bytes == vector.bytes())
      text += fmt::format("#elif !defined(__clang__) && defined({})\n"
                          "#define {}(v) __builtin_ia32_sqrtp{}{}\n",
                          one.feature, name, single ? 's' : 'd', one.call);
  return text + fmt::format("#else\n#define {}(v) \\\n"
                            "  {}({}, espalier_i, __builtin_sqrt{}((v)[espalier_i]))\n#endif\n",
                            name, helper::each, vector.name, single ? "f" : "");
}

} // namespace

std::string vectorDefinitions(const std::set<std::string>& used,
                              const std::set<std::string>& present) {
  const auto wanted = [&](const std::string& name) {
    return used.contains(name) && !present.contains(name);
  };
  std::vector<Type> elements = {*Type::named("float"), doubleType()};
  for (const long bits : {8, 16, 32, 64})
    elements.insert(elements.end(), {Type::integer(bits), Type::integer(bits, false)});
  std::string types;
  std::string roots;
  for (const Type& element : elements) {
    for (long lanes = 2; lanes <= mostLanes; lanes *= 2) {
      const Type vector = Type::vectorOf(element, lanes);
      types += wanted(vector.name) ? typeDefinitions(vector) : "";
      roots += wanted(helper::squareRoot(vector)) ? rootDefinition(vector) : "";
    }
  }
  std::string text =
      types.empty() ? "" : "/* Vectors. Those that end in _u lie in arrays, at any address. */\n";
  text += types;
  if ((wanted(helper::loadWhere) || wanted(helper::storeWhere)) &&
      !present.contains("ESPALIER_IN_MASK"))
    text += maskedLoop;
  for (const auto& [name, definition] : macros)
    if (wanted(name) || (name == std::string_view(helper::each) &&
                         (!roots.empty() || wanted(helper::widen) || wanted(helper::toDouble)) &&
                         !present.contains(name)))
      text += definition;
  return text + roots;
}

} // namespace espalier
