#pragma once

// Copies of unsaved work, which outlive a process that is killed, or a sample that is closed.

#include "core/workspace/workspace.h"

#include <memory>
#include <string>
#include <vector>

class QLockFile;

namespace espalier {

/// Where the copies are kept for this user.
std::string recoveryFolder();

/// One window's copy. While this lives, the copy is not among `abandonedWork`; when it is
/// destroyed, the copy is removed. Use it from one thread at a time.
class RecoveryFile {
public:
  explicit RecoveryFile(const std::string& folder = recoveryFolder());
  ~RecoveryFile();
  RecoveryFile(const RecoveryFile&) = delete;
  RecoveryFile& operator=(const RecoveryFile&) = delete;

  /// Call after each change. Replaces the copy atomically; throws Error.
  void keep(const Workspace& workspace);
  /// Call once the work is saved or given up.
  void clear();

private:
  std::string path_;
  std::unique_ptr<QLockFile> lock_;
};

/// Puts a copy among `abandonedWork`, for work that is closed without a question. Throws Error.
void keepForLater(const Workspace& workspace, const std::string& folder = recoveryFolder());

/// A copy that no window holds.
struct AbandonedWork {
  std::string path;   ///< For openWorkspace.
  std::string input;  ///< The path of the file that was being worked on.
  std::string lesson; ///< Its title, if that was a lesson.
  int steps = 0;      ///< In all branches.
  long modified = 0;  ///< Seconds since 1970.
};

/// Newest first.
std::vector<AbandonedWork> abandonedWork(const std::string& folder = recoveryFolder());
void discard(const AbandonedWork& work);

} // namespace espalier
