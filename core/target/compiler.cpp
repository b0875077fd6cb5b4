#include "core/target/compiler.h"

#include "core/model/error.h"
#include "core/model/tools.h"
#include "core/target/cache.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>

namespace espalier {
namespace {

const char* const probeSource = R"(
#define TEXT(x) #x
#define VERSION(major, minor, patch) "version=" TEXT(major) "." TEXT(minor) "." TEXT(patch)
#ifdef __clang__
#pragma message VERSION(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#pragma message VERSION(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif
#if defined __i386__
#pragma message "registers=8"
#elif defined __x86_64__ && !defined __AVX512VL__
#pragma message "registers=16"
#else
#pragma message "registers=32"
#endif
void add(float* restrict a, const float* restrict b) {
  for (int i = 0; i < 4096; i++)
    a[i] += b[i];
}
)";

/// The flags that choose the processor, its instruction sets and its tuning.
std::vector<std::string> processorFlags(const std::vector<std::string>& flags) {
  const auto takesNext = [](const std::string& flag) {
    return flag.starts_with("-X") || flag.starts_with("-module-") || flag == "-mllvm" ||
           flag == "-mmlir" || flag == "-meabi" || flag == "-mthread-model";
  };
  std::vector<std::string> chosen;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::string& flag = flags[at];
    if (takesNext(flag))
      ++at;
    else if (flag == "-target" && at + 1 < flags.size())
      chosen.push_back("--target=" + flags[++at]);
    else if (flag.starts_with("--target=") ||
             (flag.starts_with("-m") && !flag.starts_with("-mllvm=")))
      chosen.push_back(flag);
  }
  return chosen;
}

std::string findCompiler(const Executor& executor, const std::string& program) {
  std::string path = executor.findProgram(program);
  if (path.empty())
    throw RunError(fmt::format(
        "the compiler {0} is not installed; install the package {0}, or choose another", program));
  return path;
}

std::string compileProbe(const Executor& executor, const Target& target,
                         const std::vector<std::string>& flags) {
  constexpr std::chrono::seconds patience{60};
  const ScratchFolder folder(executor);
  executor.put(folder.path(), {{"probe.c", probeSource}});
  std::vector<std::string> arguments = {
      "-O3", "-S", "probe.c",
      target.compiler == Compiler::Clang ? "-Rpass=loop-vectorize" : "-fopt-info-vec-optimized"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const std::string& program = target.program;
  const std::optional<Ending> ending =
      executor.spawn(compilerCommand(executor, program, arguments, folder.path()))->wait(patience);
  if (!ending)
    throw RunError(fmt::format("{} did not answer within {} s", program, patience.count()));
  if (!ending->succeeded())
    throw RunError(fmt::format("{} does not compile with the flags {}:\n{}", program,
                               fmt::join(flags, " "), errorsIn(ending->errors)));
  return ending->errors;
}

CompilerFacts readFacts(const std::string& messages) {
  constexpr long floatBytes = 4;
  constexpr long scalarBytes = 8; // Without vectors, a register holds one double.
  const QString text = QString::fromStdString(messages);
  const auto find = [&](const char* pattern) {
    return QRegularExpression(pattern).match(text).captured(1);
  };
  const long clangLanes = find(R"(vectorization width: (?:vscale x )?(\d+))").toLong();
  const long gccBytes = find(R"(vectorized using (\d+) byte vectors)").toLong();
  const long scalableBytes = text.contains("using variable length vectors") ? 16 : 0;
  return {.version = find(R"(version=([\d.]+))").toStdString(),
          .vectorBytes = std::max({clangLanes * floatBytes, gccBytes, scalableBytes, scalarBytes}),
          .vectorRegisters = find(R"(registers=(\d+))").toInt()};
}

} // namespace

std::string programOf(Compiler compiler) {
  const bool clang = compiler == Compiler::Clang;
  const QByteArray chosen = qgetenv(clang ? "ESPALIER_CLANG" : "ESPALIER_GCC");
  return !chosen.isEmpty() ? chosen.toStdString() : clang ? llvmTool("clang") : "gcc";
}

std::string programFor(const RunSettings& settings, const Executor& executor) {
  std::vector<std::string> names = {programOf(settings.compiler)};
  if (const auto named = settings.programs.find(settings.compiler);
      named != settings.programs.end())
    names.insert(names.begin(), named->second);
  if (!settings.machines.empty())
    names.push_back(toString(settings.compiler));
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return !executor.findProgram(name).empty(); });
  return found == names.end() ? programOf(settings.compiler) : *found;
}

Command compilerCommand(const Executor& executor, const std::string& program,
                        std::vector<std::string> arguments, const std::string& folder) {
  // In a full path for TMPDIR, clang would replace any %. With a fixed date, code that uses
  // __TIME__ is the same in every build.
  return {findCompiler(executor, program),
          std::move(arguments),
          folder,
          {{"TMPDIR", "."}, {"LC_ALL", "C"}, {"SOURCE_DATE_EPOCH", "0"}}};
}

std::string errorsIn(const std::string& messages) {
  constexpr int shown = 5;
  const QStringList all = QString::fromStdString(messages).split('\n', Qt::SkipEmptyParts);
  const QStringList errors = all.filter(QRegularExpression("error|undefined|cannot find"));
  QStringList lines = (errors.empty() ? all : errors).mid(0, shown);
  if (messages.find("-lomp") != std::string::npos)
    lines << QString::fromStdString("Parallel loops need OpenMP; install the package " +
                                    llvmTool("libomp") + "-dev");
  return lines.join('\n').toStdString();
}

CompilerFacts askCompiler(const Executor& executor, const Machine& machine, const Target& target) {
  const std::vector<std::string> chosen = processorFlags(target.flags);
  const std::string path = findCompiler(executor, target.program);
  const std::string key = digest({probeSource, machine.processor, machine.features, path,
                                  executor.stamps({path}).front(), digest(chosen)});
  static std::mutex mutex;
  static std::map<std::string, CompilerFacts> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(key); found != known.end())
    return found->second;
  std::optional<std::vector<std::string>> record = recall(executor, key);
  if (!record) {
    record.emplace(1, compileProbe(executor, target, chosen));
    remember(executor, key, *record);
  }
  const CompilerFacts facts = readFacts(record->front());
  if (facts.vectorRegisters == 0)
    throw RunError(fmt::format("{} did not say what vectors it uses", path));
  return known[key] = facts;
}

} // namespace espalier
