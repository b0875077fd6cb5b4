#include "core/project/copy.h"

#include "core/load/files.h"
#include "core/print/text.h"

#include <QElapsedTimer>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace espalier {
namespace {

namespace fs = std::filesystem;

/// Larger files are taken for data, which names no folders.
constexpr std::uintmax_t largestText = 16 << 20;

/// A copy for another machine passes through memory.
constexpr long mostSentMegabytes = 2048;

std::vector<std::string> spellingsOf(const std::string& folder) {
  std::error_code failure;
  const fs::path real = fs::canonical(folder, failure);
  if (failure || !fs::is_directory(real, failure))
    throw InputError(fmt::format("{}: cannot open the project: {}", folder,
                                 failure ? failure.message() : "this is not a folder"));
  std::vector<std::string> spellings = {real};
  // The shell remembers the links through which it came to the current folder.
  const fs::path typed = fs::path(qgetenv("PWD").toStdString()) / folder / "";
  if (const fs::path other = typed.lexically_normal().parent_path();
      other.is_absolute() && other != real && fs::equivalent(other, real, failure))
    spellings.push_back(other);
  return spellings;
}

bool isInside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool continuesName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_-.+").find(letter) != std::string_view::npos;
}

/// Whether a path starts at this position: after no other part of a path, but perhaps after an
/// option, as in -I/usr/include.
bool startsPath(const std::string& text, std::size_t at) {
  std::size_t start = at;
  while (start > 0 && continuesName(text[start - 1]))
    --start;
  return start == at || (text[start] == '-' && (start == 0 || text[start - 1] != '/'));
}

/// Whether a path that has come to the folder called `name`, and goes on with `rest`, means that
/// folder or something in it.
bool staysInside(std::string_view rest, const std::string& name) {
  if (const std::string back = "/../" + name; rest.starts_with(back))
    return staysInside(rest.substr(back.size()), name);
  return !rest.starts_with("/..") && (rest.empty() || !continuesName(rest.front()));
}

std::string lastLines(const std::string& text) {
  constexpr std::size_t shownLines = 30;
  constexpr std::size_t shownBytes = 8000;
  std::vector<std::string> lines =
      linesOf(std::string_view(text).substr(text.size() - std::min(text.size(), shownBytes)));
  if (lines.size() > shownLines)
    lines.erase(lines.begin(), lines.end() - shownLines)->insert(0, "...\n");
  return text.empty() ? "" : fmt::format("\n{}", fmt::join(lines, "\n"));
}

void runTool(const Executor& executor, const std::string& program,
             const std::vector<std::string>& arguments, const Cancel& cancel) {
  const std::string path = executor.findProgram(program);
  if (path.empty())
    throw Error(fmt::format("cannot copy the project: {} is not installed", program));
  if (const Ending ending = *runToEnd(executor, {path, arguments}, cancel); !ending.succeeded())
    throw Error("cannot copy the project:" + lastLines(ending.errors));
}

} // namespace

std::optional<Ending> runToEnd(const Executor& executor, const Command& command,
                               const Cancel& cancel, double limit) {
  const std::unique_ptr<Process> process = executor.spawn(command);
  QElapsedTimer clock;
  for (clock.start(); limit <= 0 || static_cast<double>(clock.elapsed()) < 1000 * limit;) {
    cancel.throwIfRequested();
    if (std::optional<Ending> ending = process->wait(10 * pollInterval))
      return ending;
  }
  return {};
}

ProjectCopy::ProjectCopy(const std::string& folder, std::shared_ptr<const Executor> here,
                         std::shared_ptr<const Executor> machine, Cancel cancel)
    : here_(std::move(here)), machine_(std::move(machine)), cancel_(std::move(cancel)),
      spellings_(spellingsOf(folder)), scratch_(*machine_),
      path_(scratch() + "/copy/" + fs::path(this->folder()).filename().string()) {
  if (isInside(here_->cacheFolder(), this->folder()))
    throw InputError(fmt::format("{}: the copy would lie inside the project; set TMPDIR to a "
                                 "folder outside it",
                                 folder));
  refresh();
}

std::string ProjectCopy::inCopy(std::string text) const {
  const std::string name = fs::path(path_).filename();
  for (const std::string& folder : spellings_)
    for (std::size_t at = 0; (at = text.find(folder, at)) != std::string::npos;)
      if (startsPath(text, at) &&
          staysInside(std::string_view(text).substr(at + folder.size()), name)) {
        text.replace(at, folder.size(), path_);
        at += path_.size();
      } else {
        ++at;
      }
  return text;
}

std::string ProjectCopy::inFolder(const std::string& text) const {
  return replaceAll(text, path_, folder());
}

/// Sources get the present time and all else keeps its own, so a build compiles every source again.
void ProjectCopy::copyTo(const std::string& target) const {
  fs::create_directories(target);
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder(), fs::directory_options::skip_permission_denied)) {
    cancel_.throwIfRequested();
    const fs::path& from = entry.path();
    const fs::path to = target / from.lexically_relative(folder());
    if (entry.is_symlink()) {
      std::error_code broken;
      const fs::path end =
          fs::weakly_canonical(from.parent_path() / fs::read_symlink(from), broken);
      if (!broken)
        fs::create_symlink(
            isInside(end, folder()) ? end.lexically_relative(from.parent_path()) : end, to);
    } else if (entry.is_directory()) {
      fs::create_directory(to);
    } else if (entry.is_regular_file()) {
      fs::copy_file(from, to);
      fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
      const std::string text = entry.file_size() < largestText ? readFile(from) : "";
      if (text.find('\0') == std::string::npos)
        if (const std::string moved = inCopy(text); moved != text)
          writeAtomically(to, moved);
      if (!isCompiled(from) && languageOf(from) != SourceLanguage::Fortran)
        fs::last_write_time(to, entry.last_write_time());
    }
  }
}

void ProjectCopy::refresh() {
  machine_->removeFolder(path_);
  machine_->put(scratch(), {{"tmp/", ""}, {"kept/", ""}});
  replaced_.clear();
  try {
    if (machine_ == here_)
      return copyTo(path_);
    const ScratchFolder stage(*here_);
    copyTo(stage.path() + "/files");
    runTool(*here_, "tar", {"-cf", stage.path() + "/files.tar", "-C", stage.path() + "/files", "."},
            cancel_);
    machine_->put(scratch(),
                  {{"files.tar", readFile(stage.path() + "/files.tar", mostSentMegabytes)}});
  } catch (const fs::filesystem_error& failure) {
    throw Error(fmt::format("{}: cannot copy this: {}", failure.path1().string(),
                            failure.code().message()));
  }
  machine_->put(path_, {{"/", ""}});
  runTool(*machine_, "tar", {"-xf", scratch() + "/files.tar", "-C", path_}, cancel_);
  machine_->removeFolder(scratch() + "/files.tar");
}

Ending ProjectCopy::run(const ShellLine& line) const {
  std::vector<std::string> words = line.wrapper;
  words.insert(words.end(), {"/bin/sh", "-c", "exec </dev/null; " + inCopy(line.text)});
  Command command{words.front(), {words.begin() + 1, words.end()}, path_, line.variables};
  // A compiler's cache knows nothing of the flags that a profile adds, and would keep our files.
  command.variables.insert(
      {{"TMPDIR", scratch() + "/tmp"}, {"PWD", path_}, {"CCACHE_DISABLE", "1"}});
  for (char** entry = environ; machine_ == here_ && *entry != nullptr; ++entry)
    if (const std::string moved = inCopy(*entry); moved != *entry)
      command.variables.try_emplace(moved.substr(0, moved.find('=')),
                                    moved.substr(moved.find('=') + 1));
  const std::optional<Ending> ending = runToEnd(*machine_, command, cancel_, line.limit);
  if (!ending)
    throw CommandFailed(fmt::format("{} was stopped after {}: {}", line.what,
                                    formatSeconds(line.limit), line.text));
  if (ending->succeeded())
    return *ending;
  throw CommandFailed(fmt::format(
      "{} {}: {}{}", line.what,
      ending->signal != 0 ? fmt::format("crashed ({})", strsignal(ending->signal))
                          : fmt::format("failed with status {}", ending->status),
      line.text, replaceAll(lastLines(ending->output) + lastLines(ending->errors), path_, ".")));
}

void ProjectCopy::write(const Sources& changed) {
  Sources wanted = replaced_;
  for (const auto& [file, text] : changed)
    wanted[file] = inCopy(text);
  for (const auto& [file, text] : wanted) {
    const std::string present = machine_->get(path_ + '/' + file).value_or("");
    replaced_.try_emplace(file, present);
    if (present != text)
      machine_->put(path_, {{file, text}});
  }
}

void ProjectCopy::build(const ShellLine& line, const Sources& changed) {
  // Many builds do not know which headers a file includes.
  const auto isHeader = [](const auto& file) { return extensionOf(file.first).starts_with('h'); };
  if (std::ranges::any_of(changed, isHeader) || std::ranges::any_of(replaced_, isHeader))
    refresh();
  write(changed);
  try {
    run(line);
  } catch (const CommandFailed&) {
    if (!built_)
      throw;
    refresh();
    write(changed);
    run(line);
  }
  built_ = true;
}

void ProjectCopy::keep(const std::string& name) const {
  const std::string kept = scratch() + "/kept/" + name;
  machine_->removeFolder(kept);
  runTool(*machine_, "cp", {"-a", path_, kept}, cancel_);
}

Ending ProjectCopy::runKept(const std::string& name, const ShellLine& line) const {
  const auto exchange = [&, kept = scratch() + "/kept/" + name, aside = scratch() + "/aside"] {
    machine_->move(path_, aside);
    machine_->move(kept, path_);
    machine_->move(aside, kept);
  };
  exchange();
  try {
    Ending ending = run(line);
    exchange();
    return ending;
  } catch (const CommandFailed&) {
    exchange();
    throw;
  }
}

} // namespace espalier
