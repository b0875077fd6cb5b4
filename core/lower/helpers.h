#pragma once

// The names of the macros and functions that lowered code calls. print/helper_text.cpp defines
// them.

namespace espalier::helper {

inline constexpr const char* min = "ESPALIER_MIN";
inline constexpr const char* max = "ESPALIER_MAX";
inline constexpr const char* floorDivide = "ESPALIER_FLOOR_DIV";
inline constexpr const char* sameMacro = "ESPALIER_SAME_MACRO";
inline constexpr const char* moderate = "ESPALIER_MODERATE";
inline constexpr const char* roundsToNearest = "espalier_rounds_to_nearest";
inline constexpr const char* apart = "ESPALIER_APART";
inline constexpr const char* note = "ESPALIER_NOTE";
inline constexpr const char* disjoint = "espalier_disjoint";
inline constexpr const char* pieces = "struct espalier_pieces";
inline constexpr const char* allocate = "espalier_allocate";
inline constexpr const char* release = "espalier_release";
inline constexpr const char* threadCount = "ESPALIER_THREADS";
inline constexpr const char* threadPart = "espalier_thread_part";
inline constexpr const char* status = "struct espalier_status";
inline constexpr const char* takeStatus = "espalier_take_status";
inline constexpr const char* passStatus = "espalier_pass_status";
inline constexpr const char* putStatus = "espalier_put_status";
inline constexpr const char* teamPointer = "espalier_team_pointer";
inline constexpr const char* teamAgrees = "espalier_team_agrees";
inline constexpr const char* bits = "espalier_bits";
inline constexpr const char* digest = "espalier_digest";

} // namespace espalier::helper
