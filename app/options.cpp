#include "app/options.h"

#include <CLI/CLI.hpp>

#include <charconv>

namespace espalier::app {

void readSizes(const std::string& option, const std::vector<std::string>& assignments,
               Sizes& sizes) {
  for (const std::string& text : assignments) {
    const std::size_t equals = text.find('=');
    const char* end = text.data() + text.size();
    long value = 0;
    const auto [stop, error] =
        std::from_chars(equals == std::string::npos ? end : text.data() + equals + 1, end, value);
    if (equals == 0 || error != std::errc() || stop != end)
      throw CLI::ValidationError(option, "write NAME=NUMBER, such as n=1000, not \"" + text + "\"");
    sizes[text.substr(0, equals)] = value;
  }
}

CLI::Option* addNumbers(CLI::App& command, const std::string& option, Sizes& numbers,
                        const std::string& help) {
  return command
      .add_option_function<std::vector<std::string>>(
          option,
          [option, &numbers](const std::vector<std::string>& values) {
            readSizes(option, values, numbers);
          },
          help)
      ->allow_extra_args(false)
      ->delimiter(',');
}

void addOptions(CLI::App& command, Options& options) {
  command.add_option("FILE", options.file.path, "C, LLVM IR, isl text or a workspace");
  command
      .add_option("-e", options.steps,
                  "Apply a step, or several with ; between them; repeatable, in order")
      ->type_name("STEP")
      ->allow_extra_args(false);
  command
      .add_option("--recipe", options.recipe,
                  "Steps from a file, one a line; applied before any -e")
      ->type_name("FILE");
  command.add_option("--function", options.function, "The function whose region to take")
      ->type_name("NAME");
  command
      .add_option("--region", options.region,
                  "Which region, from 0, within the function if one is named")
      ->type_name("N");
  command.add_option("--line", options.file.line, "Take the one loop nest that holds this line")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->excludes("--region");
  command.add_flag("--ir", options.file.viaIr, "Compile C or C++ to IR, and load that");
  addNumbers(command, "--param", options.sizes,
             "A value for running and drawing; legality covers every value")
      ->type_name("NAME=N");
  command
      .add_option("--threads", options.threads,
                  "Threads for parallel loops; default: one for each core")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  command.add_option("--time-limit", options.timeLimit, "For one analysis or plan; default 10")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber.description(""));
  command.add_flag("--force", options.force, "Go on past illegal and unknown steps");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.footer("Arguments after -- go to the C compiler: -I, -D, ...");
}

} // namespace espalier::app
