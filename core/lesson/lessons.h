#pragma once

// Lessons: a kernel, and tasks with goals or a question. docs/lessons.md has the file format.

#include "core/engine/engine.h"
#include "core/trace/cache.h"

namespace espalier {

struct LessonTask {
  std::string text;               ///< Markdown: what to see, and what to do.
  std::vector<std::string> goals; ///< In the language of goals: "parallel S0 outer".
  std::vector<std::string> hints; ///< Markdown; to be shown one at a time.
  std::string done;               ///< Markdown, for when the task is met.
  Steps solution;                 ///< From the original order, like `wrong`.
  Steps wrong;                    ///< A likely answer that does not meet the goals.

  std::string question;             ///< Markdown; empty if it asks none.
  std::vector<std::string> choices; ///< None if the answer is typed.
  std::vector<std::string> answers; ///< Those that are right; none in a student's copy.

  std::vector<std::string> verbs; ///< The steps that it teaches.
  std::string figure;             ///< The pane to bring forward, or empty.
  bool restart = false;           ///< It begins at the original order.
};

struct Lesson {
  std::string path;
  std::string title;
  std::string summary; ///< One line, for the start page.
  LoadRequest kernel;  ///< For load().
  Sizes sizes;         ///< For figures, and for the simulated cache.
  std::vector<LessonTask> tasks;

  Sizes runSizes;                  ///< For timing; the others are chosen.
  std::optional<CacheShape> cache; ///< The one that its figures and goals simulate.
  std::vector<std::string> panes;  ///< Shown beside the usual ones, by their titles in lower case.
  std::string figure = "iterations";
  std::vector<std::string> verbs; ///< The steps that it offers first, from the start.
  long tileSize = 0;              ///< What the window proposes; 0 leaves that to the step.
  bool repairs = true;            ///< Whether repairs, suggestions and plans are offered.
  std::string text;               ///< Of its file.

  bool isBuiltIn() const { return path.starts_with(":/"); }
  /// The steps that it has taught by that task, each once.
  std::vector<std::string> verbsUpTo(std::size_t task) const;
};

/// Those that come with Espalier, in the order of the course.
const std::vector<Lesson>& builtInLessons();

/// The panes that a lesson can name.
const std::vector<std::string>& lessonPanes();

/// Whether the path ends in ".lesson", in any case.
bool isLessonPath(const std::string& path);

/// These throw InputError with line and cause.
Lesson readLesson(const std::string& path);
Lesson parseLesson(const std::string& path, const std::string& text);

} // namespace espalier
