#include "core/load/excerpt.h"

#include "core/load/c_input.h"
#include "core/load/files.h"
#include "core/load/worker.h"
#include "core/model/description_json.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace espalier {
namespace {

using nlohmann::json;
using InputPointer = std::shared_ptr<const Input>;

bool isLineEnd(char letter) {
  return letter == '\n' || letter == '\r';
}

/// The text with spaces in the cuts, so that every other byte stays where it was.
std::string blanked(std::string text, const std::vector<Span>& cuts) {
  for (const Span& cut : cuts)
    std::replace_if(text.begin() + cut.begin, text.begin() + cut.end, std::not_fn(isLineEnd), ' ');
  return text;
}

/// The text with only the line ends left of the cuts, so that every line keeps its number.
std::string without(const std::string& text, const std::vector<Span>& cuts) {
  std::string kept;
  int done = 0;
  for (const Span& cut : cuts) {
    kept += text.substr(done, cut.begin - done);
    done = cut.end;
    if (text.find_first_not_of(" \t\r\n", done) == std::string::npos)
      return kept;
    std::copy_if(text.begin() + cut.begin, text.begin() + cut.end, std::back_inserter(kept),
                 isLineEnd);
  }
  return kept + text.substr(done);
}

std::vector<Span> spansOf(const json& pairs) {
  std::vector<Span> spans;
  for (const json& pair : pairs)
    spans.push_back({pair.at(0), pair.at(1)});
  return spans;
}

std::string digestOfHeaders(const Input& input) {
  std::string digests;
  for (const StoredFile& header : input.file.headers)
    digests += digestOf(header.text);
  return digestOf(digests);
}

/// All that was modelled. A region's own module, its layout and the names that it keeps clear of
/// also depend on the rest of the file.
json regionsOf(const Input& input) {
  json regions = json(FileDescription{.regions = input.file.regions}).at("regions");
  const auto trim = [](json& region) {
    for (const char* key : {"module", "layout", "reserved"})
      region["source"].erase(key);
  };
  for (json& region : regions) {
    trim(region);
    for (json& other : region.at("instantiations"))
      trim(other);
  }
  return regions;
}

/// Null if the regions are not the same without what the worker takes to be unneeded.
InputPointer tryExcerpt(const Input& input, const char* keep, const Cancel& cancel) {
  json request = sourceRequest("findUnneeded", input, &input);
  request["keep"] = keep;
  request["lines"] = json::array();
  for (const RegionDescription& region : input.file.regions)
    request["lines"].push_back(region.lines.first);
  const json unneeded = askWorker(request, input.path, cancel);

  Input kept{.path = input.path, .flags = input.flags, .viaIr = input.viaIr, .line = input.line};
  for (const json& flag : unneeded.at("flags"))
    std::erase(kept.flags, flag.get<std::string>());
  std::vector<StoredFile> headers = unneeded.at("file").get<FileDescription>().headers;
  for (std::size_t at = 0; at < headers.size(); ++at)
    headers[at].text = without(headers[at].text, spansOf(unneeded.at("inHeaders").at(at)));
  setHeaders(kept, headers);

  const std::vector<Span> cuts = spansOf(unneeded.at("source"));
  if (input.omissions || !cuts.empty() || digestOfHeaders(kept) != digestOfHeaders(input))
    kept.omissions = input.omissions.value_or(Omissions{.headersDigest = digestOfHeaders(input)});
  if (!cuts.empty())
    kept.omissions = {cuts, digestOf(input.text), kept.omissions->headersDigest};

  InputPointer check = loadAgain(kept, blanked(input.text, cuts), cancel);
  if (regionsOf(*check) != regionsOf(input))
    return nullptr;
  return cuts.empty() ? check : loadAgain(kept, without(input.text, cuts), cancel);
}

/// The file on disk, if it is the one that the excerpt was cut from, and the excerpt was not
/// edited.
std::optional<std::string> wholeSource(const Input& excerpt) {
  if (!excerpt.isExcerpt())
    return excerpt.text;
  const Omissions& omissions = *excerpt.omissions;
  std::optional<std::string> text = readIfPresent(excerpt.path);
  if (!text || digestOf(*text) != omissions.sourceDigest)
    return std::nullopt;
  for (int done = 0; const Span& cut : omissions.cuts)
    if (cut.begin < std::exchange(done, cut.end) || cut.end < cut.begin ||
        cut.end > std::ssize(*text))
      return std::nullopt;
  return without(*text, omissions.cuts) == excerpt.text ? text : std::nullopt;
}

/// The result of a reading, or null if the text cannot be read.
InputPointer ifReadable(const std::function<InputPointer()>& read) {
  try {
    return read();
  } catch (const InputError&) {
    return nullptr;
  }
}

} // namespace

InputPointer excerptOf(const InputPointer& input, bool cutSource, const Cancel& cancel) {
  if (!isCompiled(input->path) || input->file.regions.empty())
    return input;
  std::vector<const char*> choices = {"file"};
  if (cutSource && !input->isExcerpt())
    choices = {"callers", "users", "file"};
  for (const char* keep : choices)
    if (InputPointer excerpt = ifReadable([&] { return tryExcerpt(*input, keep, cancel); }))
      return excerpt;
  return input;
}

InputPointer restoredFromDisk(const Input& excerpt, const Cancel& cancel) {
  const std::optional<std::string> text = excerpt.omissions ? wholeSource(excerpt) : std::nullopt;
  if (!text)
    return nullptr;
  const Input disk{
      .path = excerpt.path, .flags = excerpt.flags, .viaIr = excerpt.viaIr, .line = excerpt.line};
  InputPointer whole = ifReadable([&] { return loadAgain(disk, *text, cancel); });
  // Without a flag that was dropped, the rest of the file may have other regions.
  const auto firstLine = [](const RegionDescription& region) { return region.lines.first; };
  return whole && digestOfHeaders(*whole) == excerpt.omissions->headersDigest &&
                 std::ranges::equal(whole->file.regions, excerpt.file.regions, {}, firstLine,
                                    firstLine)
             ? whole
             : nullptr;
}

InputPointer withWholeSource(const Input& excerpt, const Cancel& cancel) {
  const std::optional<std::string> text = wholeSource(excerpt);
  if (!text)
    return nullptr;
  Input whole = excerpt.isExcerpt()
                    ? *loadAgain(excerpt, blanked(*text, excerpt.omissions->cuts), cancel)
                    : excerpt;
  whole.text = *text;
  whole.omissions.reset();
  return std::make_shared<Input>(std::move(whole));
}

} // namespace espalier
