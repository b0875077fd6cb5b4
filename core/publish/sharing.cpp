#include "core/publish/sharing.h"

#include "core/load/excerpt.h"
#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/measure/capture.h"
#include "core/model/words.h"
#include "core/publish/output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace espalier {
namespace {

std::string nameOf(const std::string& path) {
  return std::filesystem::path(path).filename();
}

std::string describeSource(const Input& input) {
  if (input.isExcerpt())
    return fmt::format("the part of {} that its regions and their callers need",
                       nameOf(input.path));
  const bool isModule = input.frontEnd().hasModule && !isCompiled(input.path);
  return fmt::format("all of {}{}", nameOf(input.path),
                     isModule ? ", with any folders that its debug information names" : "");
}

/// "size.h, grid.h and 3 more".
std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most = 8;
  const std::size_t count = names.size();
  names.resize(std::min(count, most));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     count > most ? fmt::format(" and {} more", count - most) : "");
}

/// Takes out the flags that opening would ignore, since they may name folders or secrets.
Workspace withoutIgnoredFlags(Workspace workspace) {
  using Flags = std::vector<std::string>;
  Flags dropped;
  const auto keep = [&](Flags& flags, Flags kept) {
    for (const std::string& flag :
         withPaths(flags, [](const std::string& path, bool) { return path; }))
      if (std::ranges::count(kept, flag) == 0 && std::ranges::count(dropped, flag) == 0)
        dropped.push_back(flag);
    flags = std::move(kept);
  };
  keep(workspace.settings.flags, allowedBuildFlags(workspace.settings.flags));
  workspace = withInputs(std::move(workspace), [&](std::shared_ptr<const Input> input, bool) {
    if (Flags allowed = allowedFlags(input->flags); allowed != input->flags) {
      auto copy = std::make_shared<Input>(*input);
      keep(copy->flags, std::move(allowed));
      input = std::move(copy);
    }
    return input;
  });
  workspace.droppedFlags = std::move(dropped);
  return workspace;
}

} // namespace

Workspace forSharing(Workspace workspace, bool wholeSource, const Cancel& cancel) {
  const bool cutSource =
      !wholeSource && readIfPresent(workspace.input->path) == workspace.input->text;
  // A draft may need any part of the headers. An earlier version is only there for its regions.
  const bool hasDraft = workspace.draft.has_value();
  return withoutIgnoredFlags(withInputs(
      std::move(workspace), [&](const std::shared_ptr<const Input>& input, bool earlier) {
        return hasDraft && !earlier ? input : excerptOf(input, earlier || cutSource, cancel);
      }));
}

std::string describeContents(const Workspace& workspace) {
  const Input& input = *workspace.input;
  std::vector<std::string> parts = {describeSource(input)};
  if (input.origin)
    parts.push_back("all of its source " + nameOf(input.origin->path));

  std::vector<std::string> headers;
  for (const StoredFile& header : input.file.headers)
    if (header.text.find_first_not_of(" \t\r\n") != std::string::npos)
      headers.push_back(nameOf(header.path));
  if (!headers.empty())
    parts.push_back(
        fmt::format("{} of {}", input.omissions ? "the needed parts" : "all", listed(headers)));

  std::vector<std::string> definitions;
  for (const std::vector<std::string>* flags : {&input.flags, &workspace.settings.flags})
    for (const std::string& flag : *flags)
      if (flag.starts_with("-D"))
        definitions.push_back(flag.substr(0, flag.find('=')));
  if (!definitions.empty())
    parts.push_back(fmt::format("the {} of {}", definitions.size() == 1 ? "value" : "values",
                                listed(definitions)));
  if (workspace.draft)
    parts.emplace_back("a later edit of the source");
  if (const std::size_t earlier = earlierInputs(workspace).size(); earlier > 0)
    parts.push_back(counted(earlier, "earlier version") + " of the source, for what is stale");
  std::string text = fmt::format("The workspace holds {}{} and the steps, settings and timings.",
                                 fmt::join(parts, "; "), parts.size() == 1 ? "," : ";");
  if (!workspace.droppedFlags.empty())
    text += fmt::format(" It opens without the flags that a workspace may not set: {}",
                        fmt::join(workspace.droppedFlags, " "));
  return text;
}

std::string keepCallsBeside(const std::string& path, const Capture& capture) {
  setCaptureBeside(path, &capture);
  return fmt::format("The captured calls, which hold the program's data, are beside it in {}.",
                     nameOf(captureFolderOf(path)));
}

std::string saveForSharing(const Workspace& workspace, const std::string& path,
                           const std::vector<std::string>& alsoRead) {
  requireSafeOutput(path, Output::Workspace, *workspace.input, alsoRead);
  const Workspace shared = forSharing(workspace, false);
  saveWorkspace(shared, path);
  const Capture* capture = workspace.settings.capture.get();
  return describeContents(shared) + (capture ? ' ' + keepCallsBeside(path, *capture) : "");
}

} // namespace espalier
