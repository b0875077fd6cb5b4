#include "core/load/ir_input.h"

#include "core/load/files.h"
#include "core/load/worker.h"
#include "core/model/description_json.h"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {
namespace {

/// What clang calls the text that it reads from us.
const char* const standardInput = "<stdin>";

InputError compileError(const std::string& path, QString messages) {
  static const QRegularExpression placed(R"(^(.+?):(\d+):(\d+): (?:fatal )?error: (.*)$)",
                                         QRegularExpression::MultilineOption);
  messages = messages.replace(standardInput, QString::fromStdString(path)).trimmed();
  std::vector<Diagnostic> diagnostics;
  for (const QRegularExpressionMatch& match : placed.globalMatch(messages))
    diagnostics.push_back({match.captured(1).toStdString(), match.captured(2).toInt(),
                           match.captured(3).toInt(), true, match.captured(4).toStdString()});
  const bool startsWithPlace = messages.startsWith(QString::fromStdString(path));
  return InputError((startsWithPlace ? "" : path + ": ") + messages.toStdString(), diagnostics);
}

} // namespace

std::string compileToIr(const std::string& path, const std::string& text,
                        const std::vector<std::string>& flags, const Cancel& cancel) {
  constexpr double seconds = 120;
  QStringList arguments = {"-iquote", QFileInfo(QString::fromStdString(path)).absolutePath()};
  for (const std::string& flag : flags)
    arguments << QString::fromStdString(flag);
  arguments << "-S" << "-emit-llvm" << "-w" << "-fno-color-diagnostics" << "-fno-crash-diagnostics"
            << "-fno-discard-value-names" << "-o" << "-" << "-x" << (isCPath(path) ? "c" : "c++")
            << "-";
  QProcess clang;
  clang.start("clang-22", arguments);
  if (!clang.waitForStarted())
    throw InputError(fmt::format(
        "{}: cannot start clang-22, which makes the IR; install the package clang-22", path));
  clang.write(QByteArray::fromStdString(text));
  clang.closeWriteChannel();
  if (!finish(clang, cancel, seconds))
    throw InputError(fmt::format("{}: clang took more than {:g} s and was stopped", path, seconds));
  if (clang.exitStatus() != QProcess::NormalExit || clang.exitCode() != 0)
    throw compileError(path, QString::fromUtf8(clang.readAllStandardError()));
  return clang.readAllStandardOutput().toStdString();
}

void readIr(Input& input, const Cancel& cancel) {
  nlohmann::json request = {{"command", "readIr"}, {"path", input.path}, {"text", input.text}};
  const bool compiled = input.viaIr && !isIrPath(input.path);
  if (compiled) {
    // These go last, since the user's own may ask for what would blur the loops.
    std::vector<std::string> flags = input.flags;
    flags.insert(flags.end(), {"-O0", "-g", "-gcolumn-info", "-fno-math-errno", "-fno-openmp",
                               "-Xclang", "-disable-O0-optnone"});
    if (isCPath(input.path))
      flags.emplace_back("-femit-all-decls");
    request["text"] = compileToIr(input.path, input.text, flags, cancel);
    request["origin"] = {{"name", standardInput}, {"text", input.text}};
  }
  const nlohmann::json reply = askWorker(request, input.path, cancel);
  reply.at("file").get_to(input.file);
  reply.at("module").get_to(input.module);
  if (!compiled)
    input.text = input.module;
  if (reply.contains("origin"))
    input.origin = StoredFile{reply["origin"].at("path"), reply["origin"].at("text")};
}

} // namespace espalier
