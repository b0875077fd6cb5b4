#pragma once

// The C reader is written against Polly's C++ interface to isl. These are the few calls of that
// which the system's isl/cpp.h lacks; system_isl.cmake puts each macro into its class.

#include <isl/aff.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>

namespace isl {

enum class dim { param = isl_dim_param, in = isl_dim_in, out = isl_dim_out, set = isl_dim_set };

/// What Polly's callbacks return. The reader's never stop early.
struct stat {
  static stat ok() { return {}; }
};

} // namespace isl

#define ESPALIER_ADDED_TO_id                                                                       \
  static id alloc(isl::ctx context, const std::string& name, void* user) {                         \
    return id(isl_id_alloc(context.get(), name.c_str(), user));                                    \
  }

#define ESPALIER_ADDED_TO_space                                                                    \
  static space params_alloc(isl::ctx context, unsigned count) {                                    \
    return space(isl_space_params_alloc(context.get(), count));                                    \
  }

#define ESPALIER_ADDED_TO_pw_aff                                                                   \
  bool is_cst() const {                                                                            \
    return isl_pw_aff_is_cst(ptr) == isl_bool_true;                                                \
  }                                                                                                \
  inline void foreach_piece(const std::function<stat(isl::set, isl::aff)>& visit) const;

#define ESPALIER_ADDED_TO_set                                                                      \
  template <typename Space>                                                                        \
  set align_params(Space model) const {                                                            \
    return set(isl_set_align_params(copy(), model.release()));                                     \
  }                                                                                                \
  set lower_bound_si(isl::dim type, unsigned at, int value) const {                                \
    return set(isl_set_lower_bound_si(copy(), static_cast<isl_dim_type>(type), at, value));        \
  }

#define ESPALIER_ADDED_TO_map                                                                      \
  template <typename Function>                                                                     \
  static map from_pw_aff(Function function) {                                                      \
    return map(isl_map_from_pw_aff(function.release()));                                           \
  }                                                                                                \
  map project_out(isl::dim type, unsigned first, unsigned count) const {                           \
    return map(isl_map_project_out(copy(), static_cast<isl_dim_type>(type), first, count));        \
  }

#define ESPALIER_ADDED_AT_END                                                                      \
  inline void isl::pw_aff::foreach_piece(const std::function<stat(isl::set, isl::aff)>& visit)     \
      const {                                                                                      \
    foreach_piece(                                                                                 \
        [&](const isl::set& where, const isl::multi_aff& piece) { visit(where, piece.at(0)); });   \
  }
