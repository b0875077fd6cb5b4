#include "core/load/fortran_input.h"

#include "core/load/files.h"
#include "core/load/finish_process.h"
#include "core/model/error.h"
#include "core/model/tools.h"

#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <filesystem>

namespace espalier {
namespace {

namespace fs = std::filesystem;

constexpr double mostSeconds = 120;

/// The messages about `compiled`, which stands for the user's file.
InputError refusal(const Input& input, const std::string& compiled, const QByteArray& messages) {
  static const QRegularExpression form("^(.+?):(\\d+):(\\d+): error: (.*)$",
                                       QRegularExpression::MultilineOption);
  std::vector<Diagnostic> diagnostics;
  std::string text;
  for (const QRegularExpressionMatch& match : form.globalMatch(QString::fromUtf8(messages))) {
    const std::string file = match.captured(1).toStdString();
    const Diagnostic& last = diagnostics.emplace_back(
        Diagnostic{fs::path(file).filename() == fs::path(compiled).filename() ? input.path : file,
                   match.captured(2).toInt(), match.captured(3).toInt(), true,
                   match.captured(4).toStdString()});
    text += fmt::format("{}{}:{}:{}: error: {}", text.empty() ? "" : "\n", last.file, last.line,
                        last.column, last.message);
  }
  if (text.empty())
    text = fmt::format("{}: flang cannot compile it: {}", input.path,
                       messages.trimmed().split('\n').first().toStdString());
  return InputError(text, diagnostics);
}

} // namespace

std::string findFlang() {
  return QStandardPaths::findExecutable(
             qEnvironmentVariable("ESPALIER_FLANG", llvmTool("flang").c_str()))
      .toStdString();
}

std::string compileFortran(const Input& input, const Cancel& cancel) {
  const std::string flang = findFlang();
  if (flang.empty())
    throw InputError(
        fmt::format("{0}: Fortran is read with flang {1}, which was not found; install "
                    "the package flang-{1}, or set ESPALIER_FLANG to its path",
                    input.path, llvmVersion()));
  // The compiler writes a file for each module, and the user's folder must not get them.
  const QTemporaryDir scratch;
  if (!scratch.isValid())
    throw InputError(fmt::format("{}: cannot make a temporary folder: {}", input.path,
                                 scratch.errorString().toStdString()));
  const fs::path folder = scratch.path().toStdString();
  const fs::path path = fs::absolute(input.path);
  const bool onDisk = readIfPresent(path) == input.text;
  const fs::path source = onDisk ? path : folder / path.filename();
  if (!onDisk)
    writeAtomically(source, input.text);

  QStringList arguments;
  // Each loop is modelled as one thread runs it.
  for (const std::string& flag : input.flags)
    if (!flag.starts_with("-fopenmp"))
      arguments << QString::fromStdString(flag);
  // Under -O1 flang turns array expressions into loops. The limit then skips all of LLVM's passes.
  for (const std::string& word : std::vector<std::string>{
           "-O1", "-g", "-S", "-emit-llvm", "-mllvm", "-opt-bisect-limit=0", "-I",
           path.parent_path(), "-I", fs::current_path(), "-o", folder / "module.ll", source})
    arguments << QString::fromStdString(word);
  QProcess process;
  process.setWorkingDirectory(scratch.path());
  process.start(QString::fromStdString(flang), arguments);
  if (!finish(process, cancel, mostSeconds))
    throw InputError(
        fmt::format("{}: flang took more than {:g} s and was stopped", input.path, mostSeconds));
  const std::optional<std::string> module = readIfPresent(folder / "module.ll");
  if (!module || process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
    throw refusal(input, source, process.readAllStandardError());
  return *module;
}

} // namespace espalier
