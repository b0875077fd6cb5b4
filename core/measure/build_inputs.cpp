#include "core/measure/build_inputs.h"

#include "core/target/cache.h"

#include <QByteArray>

#include <filesystem>
#include <set>
#include <sstream>

namespace espalier {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

/// The arguments, with those that -Wl, and its like pass on taken apart.
std::vector<std::string> wordsOf(const BuildJob& job) {
  std::vector<std::string> words;
  for (const std::string& argument : job.arguments)
    for (const std::string& word :
         argument.starts_with("-W") ? split(argument, ',') : std::vector{argument})
      words.push_back(word);
  return words;
}

/// The absolute paths in the arguments, such as those of a profile, a plugin or a linker script.
std::vector<std::string> namedPaths(const BuildJob& job) {
  std::vector<std::string> paths;
  for (const std::string& word : wordsOf(job))
    if (const size_t slash = word.find('/');
        slash != std::string::npos && (slash == 0 || word[0] == '-' || word[0] == '@'))
      paths.push_back(word.substr(slash));
  return paths;
}

std::vector<std::string> libraryFolders(const Executor& executor, const BuildJob& job) {
  std::vector<std::string> folders = split(executor.variable("LIBRARY_PATH"), ':');
  // Whichever way an option is spelt, its folder is among these.
  for (std::string& path : namedPaths(job))
    folders.push_back(std::move(path));
  return folders;
}

std::string nameOf(const std::string& path) {
  return std::filesystem::path(path).filename().string();
}

} // namespace

std::vector<std::string> preprocessorArguments(const BuildJob& job) {
  std::vector<std::string> arguments = job.arguments;
  arguments.insert(arguments.end(), {"-E", "-P", "-v"});
  return arguments;
}

std::string buildKey(const Executor& executor, const BuildJob& job, const Ending& preprocessed,
                     const std::string& folder) {
  const Machine machine = executor.probe();
  // The compiler's setup names the folder, which differs in each build.
  const std::string setup =
      QByteArray::fromStdString(preprocessed.errors).replace(nameOf(folder), "").toStdString();
  std::vector<std::string> paths = namedPaths(job);
  for (const std::string& tool : {job.compiler, std::string("as"), std::string("ld")})
    paths.push_back(executor.findProgram(tool));
  std::vector<std::string> parts = {machine.processor,
                                    machine.features,
                                    executor.variable("LIBRARY_PATH"),
                                    executor.variable("LD_RUN_PATH"),
                                    digest(executor.stamps(paths)),
                                    digest(job.arguments),
                                    setup,
                                    preprocessed.output};
  for (const StoredFile& file : job.files)
    parts.insert(parts.end(), {file.path, file.text});
  return digest(parts);
}

std::vector<std::string> linkerInputs(const Executor& executor, const BuildJob& job,
                                      const std::string& trace, const std::string& folder) {
  const std::vector<std::string> folders = libraryFolders(executor, job);
  std::set<std::string> paths;
  for (std::string line : split(trace, '\n')) {
    // Some linkers list an archive's members, as "libm.a(sin.o)".
    if (line.ends_with(')'))
      line = line.substr(0, line.rfind('('));
    if (!line.starts_with('/') || line.find(nameOf(folder)) != std::string::npos)
      continue;
    paths.insert(line);
    const std::filesystem::path path = line;
    if (!nameOf(line).starts_with("lib"))
      continue;
    for (const char* extension : {".so", ".a"}) {
      const std::string name = path.stem().string() + extension;
      paths.insert((path.parent_path() / name).string());
      for (const std::string& other : folders)
        paths.insert(other + '/' + name);
    }
  }
  return {paths.begin(), paths.end()};
}

} // namespace espalier
