#include "core/load/files.h"

#include "core/model/error.h"

#include <QCryptographicHash>
#include <QRandomGenerator>
#include <QScopeGuard>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace espalier {
namespace {

namespace fs = std::filesystem;

/// The result of a system call. Throws std::system_error if the call failed.
template <typename Result>
Result checked(Result result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category());
  return result;
}

class OpenFile {
public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_(checked(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666))) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void write(std::string_view text) const {
    while (!text.empty())
      text.remove_prefix(
          checked(TEMP_FAILURE_RETRY(::write(descriptor_, text.data(), text.size()))));
  }

private:
  int descriptor_;
};

/// A pipe whose reader has left gives an error here, and not the signal that ends the process.
void writeInto(const fs::path& path, const std::string& text, int flags = 0) {
  sigset_t brokenPipe;
  sigset_t before;
  sigemptyset(&brokenPipe);
  sigaddset(&brokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &brokenPipe, &before);
  const auto restore = qScopeGuard([&] {
    const timespec now{};
    sigtimedwait(&brokenPipe, nullptr, &now);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  });
  OpenFile(path, O_WRONLY | flags).write(text);
}

/// A link of /proc stands for a file that some process holds open, and not for a name.
bool isDescriptorLink(const fs::path& link) {
  struct statfs system{};
  return statfs((link.parent_path() / ".").c_str(), &system) == 0 &&
         system.f_type == PROC_SUPER_MAGIC;
}

void replace(const fs::path& path, const std::string& text) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists)
    checked(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
  const fs::path temporary =
      path.parent_path() / fmt::format(".espalier-{:x}", QRandomGenerator::system()->generate64());
  const OpenFile file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  auto removal = qScopeGuard([&] { unlink(temporary.c_str()); });
  if (exists) {
    // Not every user may give a file away, and not every file system has modes.
    std::ignore = fchown(file.descriptor(), old.st_uid, old.st_gid);
    fchmod(file.descriptor(), old.st_mode & ACCESSPERMS);
  }
  file.write(text);
  checked(fsync(file.descriptor()));
  checked(rename(temporary.c_str(), path.c_str()));
  removal.dismiss();
}

} // namespace

std::string readFile(const std::string& path, long mostMegabytes) {
  const auto most = static_cast<std::size_t>(mostMegabytes) << 20;
  std::string bytes;
  try {
    const OpenFile file(path, O_RDONLY);
    std::array<char, 1 << 16> block;
    while (const ssize_t count =
               checked(TEMP_FAILURE_RETRY(read(file.descriptor(), block.data(), block.size())))) {
      bytes.append(block.data(), count);
      if (bytes.size() > most)
        throw InputError(
            fmt::format("{}: the file is larger than the limit of {} MB", path, mostMegabytes));
    }
  } catch (const std::system_error& failure) {
    if (failure.code() == std::errc::is_a_directory)
      throw InputError(fmt::format("{}: this is a folder; name a file in it", path));
    throw InputError(fmt::format("{}: cannot open the file: {}", path, failure.code().message()));
  }
  return bytes;
}

std::optional<std::string> readIfPresent(const std::string& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    return std::nullopt;
  try {
    return readFile(path);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string extensionOf(const std::string& path) {
  const std::string name = fs::path(path).filename();
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos
             ? ""
             : QByteArray::fromStdString(name.substr(dot + 1)).toLower().toStdString();
}

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code ignored;
  return fs::is_regular_file(first, ignored) && fs::equivalent(first, second, ignored);
}

std::string withLineFeeds(std::string text) {
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string digestOf(const std::string& bytes) {
  return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256)
      .toHex()
      .toStdString();
}

void writeAtomically(const std::string& path, const std::string& text) {
  try {
    // This throws for links that go round in a circle.
    if (const fs::file_status status = fs::status(path);
        fs::exists(status) && !fs::is_regular_file(status))
      return writeInto(path, text);
    // Each ".." is left to the system, which alone knows where it leads from a linked folder.
    fs::path target = path;
    for (; fs::is_symlink(target); target = target.parent_path() / fs::read_symlink(target))
      if (isDescriptorLink(target))
        return writeInto(target, text, O_APPEND);
    replace(target, text);
  } catch (const std::system_error& failure) {
    throw Error(fmt::format("{}: cannot write the file: {}", path, failure.code().message()));
  }
}

} // namespace espalier
