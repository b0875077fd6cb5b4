#include "core/publish/exporting.h"

#include "core/export/c_function.h"
#include "core/export/isl_tree.h"
#include "core/export/jscop.h"
#include "core/export/llvm.h"
#include "core/export/source.h"
#include "core/load/excerpt.h"
#include "core/load/files.h"
#include "core/model/isl_context.h"
#include "core/print/text.h"
#include "core/publish/documents.h"
#include "core/publish/output.h"
#include "core/publish/patch.h"
#include "core/publish/sharing.h"
#include "core/search/starts/source_threads.h"
#include "core/search/step_table.h"

#include <QFileInfo>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace espalier {
namespace {

/// One export.
struct Job {
  Engine& engine;
  const Steps& steps;
  const ExportRequest& request;
  const Cancel& cancel;
  std::string warning; ///< One line about a refused state that was forced; else empty.
  std::string path;    ///< Where it will be written; empty if that is no file.

  State state() const { return engine.state(steps, cancel); }

  /// Loops from IR have no marks for the source's directives, so steps put them on threads here,
  /// unless a step has taken threads away.
  TransformedRegion region() const {
    Steps all = steps;
    const StepSignature* sequential = signatureOf("sequential");
    if (warning.empty() && !engine.input().frontEnd().regionsInText &&
        std::ranges::none_of(
            steps, [&](const std::string& step) { return signatureOf(step) == sequential; }))
      for (const StepCall& step : stepsToKeepThreads(state(), engine.input()))
        all.push_back(toString(step));
    return {engine.state({}, cancel), engine.state(all, cancel), all, targetFor(request.settings)};
  }
};

struct Format {
  FormatInfo info;
  /// How a comment line starts. If null, the writer itself must show Job::warning.
  const char* comment = nullptr;
  std::string (*write)(const Job&) = nullptr;
  /// The files that go into a folder, if the format can fill one.
  std::vector<StoredFile> (*writeFolder)(const Job&) = nullptr;
  /// The writer only asks the engine, whose analyses each have a limit. Others run in runLimited.
  bool limitsItself = false;
  Output output = Output::Other;
  bool editsSource = false; ///< It is made from the user's whole file.
};

/// What a forced export says of a refused state. Throws if it is not forced.
std::string warningFor(Engine& engine, const Steps& steps, bool force, const Cancel& cancel) {
  const Verdict verdict = engine.verdict(steps, cancel);
  if (!verdict.refused())
    return {};
  const std::string what =
      verdict.kind == Verdict::Kind::Illegal ? "illegal" : "not known to be legal";
  const std::string reason = replaceAll(verdict.reason, "\n", " ");
  if (!force)
    throw Error(
        fmt::format("cannot export a schedule that is {}: {} Force the export to write it anyway.",
                    what, reason));
  return fmt::format("WARNING: this schedule is {}, and its export was forced. {}", what, reason);
}

std::string withWarning(std::string text, const char* comment, const std::string& warning) {
  if (!warning.empty())
    text.insert(textStart(text), withLineEndsOf(text, fmt::format("{} {}\n", comment, warning)));
  return text;
}

std::string writeC(const Job& job) {
  return exportCFunction(job.region(), exportedFunctionName(job.engine.region()));
}

std::string writeSource(const Job& job) {
  const Input& input = job.engine.input();
  // The other engines end before the one that owns the input.
  const std::shared_ptr<const Input> borrowed(&input, [](const Input*) {});
  std::vector<std::unique_ptr<Engine>> engines;
  std::vector<TransformedRegion> regions;
  std::vector<std::string> warnings;
  for (const auto& [position, steps] : job.request.otherRegions) {
    const int begin = input.file.regions.at(position).source.span.begin;
    if (steps.empty() || begin == job.engine.region().source.span.begin)
      continue;
    Engine& other =
        *engines.emplace_back(std::make_unique<Engine>(borrowed, position, job.engine.timeLimit()));
    warnings.push_back(warningFor(other, steps, job.request.force, job.cancel));
    regions.push_back(Job{other, steps, job.request, job.cancel}.region());
  }
  // Without a step, nothing would win back the time that such a guard takes.
  if (!job.steps.empty() ||
      (regions.empty() && !job.request.onlyChanges && !guardScansSubscripts(job.region().state)))
    regions.push_back(job.region());
  std::string text = exportSource(input, regions);
  for (const std::string& warning : warnings)
    text = withWarning(text, "//", warning);
  if (input.isExcerpt()) {
    const std::string note = fmt::format(
        "This is only the part of {} that a workspace held. For all of it, export where that file "
        "is as it was when the workspace was saved.",
        stringLiteral(std::filesystem::path(input.path).filename().string()));
    text = withWarning(text, "//", "NOTE: " + note);
    job.request.tell(note);
  }
  return text;
}

std::string writePatch(const Job& job) {
  const Input& input = job.engine.input();
  if (input.isExcerpt())
    throw Error(
        fmt::format("cannot export as patch: the workspace holds only a part of {}, and that "
                    "file has changed or is missing. Try: --format source",
                    input.path));
  return unifiedDiff(pathInPatch(input.path), input.text,
                     withWarning(writeSource(job), "//", job.warning));
}

std::string writeLlvm(const Job& job) {
  return exportLlvm(job.engine.input(), job.engine.region(), job.region(), job.cancel);
}

JscopFiles jscopFiles(const Job& job) {
  for (Steps done; const std::string& step : job.steps) {
    const State before = job.engine.state(done, job.cancel);
    done.push_back(step);
    requireReordering(before, step, job.engine.state(done, job.cancel));
  }
  return exportJscop(job.engine.input(), job.engine.region(), job.state(), job.warning, job.cancel);
}

std::string writeJscop(const Job& job) {
  return jscopFiles(job).schedule.text;
}

std::vector<StoredFile> writeJscopFolder(const Job& job) {
  const JscopFiles files = jscopFiles(job);
  return {files.schedule, files.module, files.command};
}

std::string writeIsl(const Job& job) {
  return exportIslTree(job.state());
}

std::string writeAst(const Job& job) {
  // Analyses reorder the parts of shared sets, which changes the code that isl finds for them.
  const State state = job.state();
  for (const Statement& statement : state.program->statements)
    if (!statement.bounds.empty())
      throw Error(fmt::format("cannot export as ast: the end of {} depends on data, which isl's "
                              "tree cannot say. Try: --format c",
                              statement.iterators[statement.bounds.front().iterator].name));
  return islAstText(job.steps.empty() ? buildState(state.program->region) : state);
}

std::string writeRecipe(const Job& job) {
  return job.steps.empty() ? "" : fmt::format("{}\n", fmt::join(job.steps, "\n"));
}

std::string writeSvg(const Job& job) {
  return toSvg(figureOf(job.engine, job.steps, job.request, job.cancel));
}

std::string writePainted(const Job& job) {
  if (!job.request.paint)
    throw Error(fmt::format("cannot export as {0}: only the program can paint a figure. Try svg, "
                            "or: espalier export FILE --format {0}",
                            job.request.format));
  return job.request.paint(figureOf(job.engine, job.steps, job.request, job.cancel),
                           job.request.format);
}

std::string writeHtml(const Job& job) {
  return reportDocument(job.engine, job.steps, job.request, job.warning, job.cancel);
}

/// Its verdicts show a forced state.
std::string writeWorkspace(const Job& job) {
  const Workspace workspace =
      forSharing(workspaceAt(job.engine, job.steps, job.request, job.cancel),
                 job.request.wholeSource, job.cancel);
  job.request.tell(describeContents(workspace));
  return workspaceText(workspace, job.path);
}

const std::vector<Format>& formats() {
  static const std::vector<Format> table = {
      {{"source", "Source file with the region replaced", "c"},
       "//",
       writeSource,
       nullptr,
       false,
       Output::WholeSource,
       true},
      {.info = {"patch", "Patch for the source file", "patch"},
       .write = writePatch,
       .editsSource = true},
      {{"c", "C function", "c"}, "//", writeC},
      {{"llvm", "LLVM module with the region replaced", "ll"}, ";", writeLlvm},
      {{"jscop", "Schedule for Polly's importer", "jscop"}, nullptr, writeJscop, writeJscopFolder},
      {{"isl", "isl schedule tree", "isl"}, "#", writeIsl},
      {{"ast", "isl AST", "txt"}, "//", writeAst},
      {{"recipe", "Recipe of steps", "recipe"}, "#", writeRecipe},
      {.info = {"svg", "Figure (SVG)", "svg", true}, .write = writeSvg, .limitsItself = true},
      {.info = {"pdf", "Figure (PDF)", "pdf", true, true},
       .write = writePainted,
       .limitsItself = true},
      {.info = {"png", "Figure (PNG)", "png", true, true},
       .write = writePainted,
       .limitsItself = true},
      {{"html", "Report (HTML)", "html"}, nullptr, writeHtml, nullptr, true},
      {{"workspace", "Workspace", "espalier"},
       nullptr,
       writeWorkspace,
       nullptr,
       true,
       Output::Workspace},
  };
  return table;
}

const Format& formatNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const Format& format : formats()) {
    if (format.info.name == name)
      return format;
    names.push_back(format.info.name);
  }
  throw Error(fmt::format("there is no format '{}'; there are: {}", name, fmt::join(names, ", ")));
}

/// Does `work` for an export that may go to `path`. Source is made from the user's whole file, if a
/// workspace holds a part of it and the disk has the rest.
void runJob(Engine& engine, const Steps& steps, const ExportRequest& request,
            const std::string& path, const Cancel& cancel,
            const std::function<void(const Job&)>& work) {
  const Format& format = formatNamed(request.format);
  const bool partial = format.editsSource && engine.input().isExcerpt();
  if (const auto whole = partial ? withWholeSource(engine.input(), cancel) : nullptr) {
    Engine onWhole(whole, positionOf(engine), engine.timeLimit());
    return runJob(onWhole, steps, request, path, cancel, work);
  }
  requireSafeOutput(path, partial ? Output::Other : format.output, engine.input(),
                    request.alsoRead);
  const std::string warning =
      format.info.figure ? "" : warningFor(engine, steps, request.force, cancel);
  const Job job{engine, steps, request, cancel, warning, path};
  if (format.limitsItself)
    return work(job);
  const double analyses = 1.0 + static_cast<double>(request.otherRegions.size());
  runLimited(cancel, analyses * engine.timeLimit(), [&] { work(job); });
}

std::string textFor(Engine& engine, const Steps& steps, const ExportRequest& request,
                    const std::string& path, const Cancel& cancel) {
  const Format& format = formatNamed(request.format);
  std::string text;
  runJob(engine, steps, request, path, cancel, [&](const Job& job) {
    text = format.write(job);
    if (format.comment != nullptr)
      text = withWarning(text, format.comment, job.warning);
  });
  return text;
}

} // namespace

std::vector<FormatInfo> exportFormats() {
  std::vector<FormatInfo> infos;
  for (const Format& format : formats())
    infos.push_back(format.info);
  return infos;
}

FormatInfo formatInfo(const std::string& name) {
  return formatNamed(name).info;
}

std::optional<FormatInfo> formatOfPath(const std::string& path) {
  const std::string suffix =
      QFileInfo(QString::fromStdString(path)).suffix().toLower().toStdString();
  // Two formats are C, and any text may end in .txt.
  if (suffix != "c" && suffix != "txt")
    for (const Format& format : formats())
      if (format.info.extension == suffix)
        return format.info;
  return {};
}

std::string exportText(Engine& engine, const Steps& steps, const ExportRequest& request,
                       const Cancel& cancel) {
  return textFor(engine, steps, request, "", cancel);
}

void exportFile(Engine& engine, const Steps& steps, const ExportRequest& request,
                const std::string& path, const Cancel& cancel) {
  const Format& format = formatNamed(request.format);
  if (std::error_code ignored;
      format.writeFolder == nullptr || !std::filesystem::is_directory(path, ignored)) {
    writeAtomically(path, textFor(engine, steps, request, path, cancel));
    if (format.output == Output::Workspace && isWorkspacePath(path) && request.settings.capture)
      request.tell(keepCallsBeside(path, *request.settings.capture));
    return;
  }
  std::vector<StoredFile> files;
  runJob(engine, steps, request, path, cancel,
         [&](const Job& job) { files = format.writeFolder(job); });
  for (const StoredFile& file : files)
    requireSafeOutput(path + '/' + file.path, format.output, engine.input(), request.alsoRead);
  for (const StoredFile& file : files)
    writeAtomically(path + '/' + file.path, file.text);
}

} // namespace espalier
