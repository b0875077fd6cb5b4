#pragma once

#include "core/lesson/lessons.h"

namespace espalier {

struct HandoutOptions {
  bool hints = true;
  bool repairs = true; ///< If false, the copy turns them off.
};

struct Handout {
  std::string text;                 ///< Of a .lesson file.
  std::vector<std::string> leftOut; ///< The hints that would give a task away: "hint 2 of task 1".
};

/// The student's copy of a lesson. It has no solutions, wrong answers, right answers, closing
/// remarks or comments, and no hint that quotes a solution or an answer.
Handout makeHandout(const Lesson& lesson, const HandoutOptions& options = {});

} // namespace espalier
