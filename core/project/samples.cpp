#include "core/project/samples.h"

#include "core/load/files.h"
#include "core/model/tools.h"
#include "core/print/text.h"
#include "core/project/preloads.h"

#include <QElapsedTimer>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <sstream>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Word = std::uintptr_t;

/// An instruction: the file that holds it, and its address as that file's line tables have it.
using Address = std::pair<std::string, Word>;
using RawCounts = std::map<std::vector<Address>, long>;

/// A part of a file that a process had in its memory.
struct Mapping {
  Word begin = 0;
  Word end = 0;
  Word linked = 0; ///< The address of `begin` in the file's own terms.
  std::string file;
};

/// The address that the linker gave to the code at this offset of a file.
std::optional<Word> linkedAddress(const std::string& path, Word offset) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  ElfW(Phdr) segment{};
  for (int at = 0;
       at < header.e_phnum && file.read(reinterpret_cast<char*>(&segment), sizeof segment); ++at)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        offset < segment.p_offset + segment.p_filesz)
      return segment.p_vaddr + offset - segment.p_offset;
  return {};
}

/// From lines as in /proc/PID/maps. The system's libraries hold none of the project's code.
std::vector<Mapping> codeMappings(const std::string& text, const std::string& project) {
  std::vector<Mapping> mappings;
  for (const std::string& line : linesOf(text)) {
    Mapping mapping{.file = line.substr(std::min(line.find('/'), line.size()))};
    std::string rights;
    Word offset = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> mapping.begin >> dash >> mapping.end >> rights >>
        offset;
    if (rights.find('x') == std::string::npos ||
        (mapping.file.starts_with("/usr/") && !mapping.file.starts_with(project)))
      continue;
    if (const std::optional<Word> linked = linkedAddress(mapping.file, offset)) {
      mapping.linked = *linked;
      mappings.push_back(mapping);
    }
  }
  return mappings;
}

/// The file has five words of header, then records of a count, a depth and that many addresses, a
/// record with the count 0, and the process's mappings as text. Returns the number of samples.
long addSamples(const std::string& bytes, const std::string& project, RawCounts& counts) {
  std::vector<Word> words(bytes.size() / sizeof(Word));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(Word));
  std::vector<std::size_t> records;
  std::size_t at = 5;
  for (; at + 2 < words.size() && words[at] != 0 && words[at + 1] < words.size();
       at += 2 + words[at + 1])
    records.push_back(at);
  if (at + 2 >= words.size() || words[at] != 0)
    return 0; // The process did not end by returning from main or by calling exit.
  const std::vector<Mapping> mappings =
      codeMappings(bytes.substr((at + 3) * sizeof(Word)), project);
  long total = 0;
  for (const std::size_t record : records) {
    std::vector<Address> stack;
    for (Word depth = 0; depth < words[record + 1]; ++depth) {
      // All but the first are return addresses, which lie just after their calls.
      const Word address = words[record + 2 + depth] - (depth > 0 ? 1 : 0);
      for (const Mapping& mapping : mappings)
        if (mapping.begin <= address && address < mapping.end)
          stack.emplace_back(mapping.file, address - mapping.begin + mapping.linked);
    }
    counts[stack] += static_cast<long>(words[record]);
    total += static_cast<long>(words[record]);
  }
  return total;
}

/// The calls at each address, of which there are several where functions were inlined.
std::map<Address, CallStack> symbolize(const RawCounts& counts, const ProjectCopy& copy,
                                       const std::string& symbolizer) {
  std::map<Address, CallStack> places;
  for (const auto& [stack, count] : counts)
    for (const Address& address : stack)
      places[address];
  std::string questions;
  for (const auto& [address, calls] : places)
    questions += fmt::format("\"{}\" {:#x}\n", address.first, address.second);
  copy.machine().put(copy.scratch(), {{"addresses", questions}});
  const Ending ending =
      *runToEnd(copy.machine(),
                {"/bin/sh",
                 {"-c", "exec \"$0\" --output-style=JSON --no-debuginfod <addresses", symbolizer},
                 copy.scratch()},
                copy.cancel());
  const std::vector<std::string> answers = linesOf(ending.output);
  if (!ending.succeeded() || answers.size() < places.size())
    throw Error(fmt::format("{} failed: {}", symbolizer, ending.errors));
  for (std::size_t at = 0; auto& [address, calls] : places) {
    const nlohmann::json answer = nlohmann::json::parse(answers[at++]);
    for (const nlohmann::json& call : answer.value("Symbol", nlohmann::json::array())) {
      std::error_code missing;
      const std::string file = fs::canonical(call.at("FileName").get<std::string>(), missing);
      if (file.starts_with(copy.path() + '/'))
        calls.push_back({file, call.at("Line"), call.at("FunctionName")});
    }
  }
  return places;
}

} // namespace

Samples sampleRun(const ProjectCopy& copy, const std::string& run) {
  // With this many, a share of a tenth is known to within about three hundredths.
  constexpr long enough = 400;
  constexpr int mostRuns = 30;
  constexpr qint64 mostMilliseconds = 5000;
  const std::string symbolizer = localExecutor()->findProgram(llvmTool("llvm-symbolizer"));
  if (symbolizer.empty())
    throw Error("cannot profile without " + llvmTool("llvm-symbolizer") + "; install the package " +
                llvmTool("llvm"));
  const std::string folder = copy.scratch() + "/samples";
  const ShellLine line = withSampling({"the run", run}, copy, folder);
  Samples samples;
  RawCounts counts;
  QElapsedTimer clock;
  clock.start();
  for (int runs = 0;
       runs < mostRuns && samples.total < enough && clock.elapsed() < mostMilliseconds; ++runs) {
    copy.machine().removeFolder(folder);
    copy.machine().put(folder, {{"/", ""}});
    samples.seconds = copy.run(line).seconds;
    if (fs::exists(folder + "/no-sampler"))
      throw Error("cannot profile without gperftools' libprofiler.so.0; install the package "
                  "libgoogle-perftools4");
    if (fs::is_empty(folder))
      throw Error(
          "the run started no program of the project that can be sampled. A program that is "
          "linked statically cannot be: " +
          run);
    for (const fs::directory_entry& file : fs::directory_iterator(folder))
      samples.total += addSamples(readIfPresent(file.path()).value_or(""), copy.path(), counts);
  }
  if (samples.total == 0)
    throw Error("the run gave no samples: it is too short, or its program ends by _exit or by a "
                "signal. Give it more work: " +
                run);

  const std::map<Address, CallStack> places = symbolize(counts, copy, symbolizer);
  for (const auto& [addresses, count] : counts) {
    CallStack stack;
    for (const Address& address : addresses)
      std::ranges::copy(places.at(address), std::back_inserter(stack));
    if (!stack.empty())
      samples.counts[stack] += count;
  }
  if (samples.counts.empty())
    throw Error("no sample lies in a source file of the project. The build must compile the "
                "program that the run starts, and must not strip it");
  return samples;
}

} // namespace espalier
