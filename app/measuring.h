#pragma once

// What the commands that run code share.

#include "app/options.h"
#include "core/model/cancel.h"

#include <nlohmann/json.hpp>

namespace espalier::app {

/// Declares --compiler, --cflags, --init, --on and the like. `settings` must outlive the parsing.
void addRunOptions(CLI::App& command, RunSettings& settings);

/// Declares --on. It may be given several times to a command that has a --budget to spread.
void addLauncherOption(CLI::App& command);

/// `settings` with the machines of the command's --on, which this connects to.
RunSettings withMachines(RunSettings settings, const CLI::App& command);

/// `settings` with the sizes and threads of `options`.
RunSettings withOptions(RunSettings settings, const Options& options);

/// `settings`, with a workspace's `saved` ones wherever `command` was not given the option,
/// and with the machines of --on.
RunSettings withSaved(RunSettings settings, const RunSettings& saved, const CLI::App& command);

/// Runs `work` with a Cancel that a signal to stop sets off, so that it can clean up before the
/// signal ends the program. Its progress shows on standard error, if that is a terminal.
void runInterruptibly(const std::function<void(const Progress&, const Cancel&)>& work);

/// The same, but the first Ctrl+C only requests `stop`, and the program goes on.
void runStoppably(
    const std::function<void(const Progress&, const Cancel& stop, const Cancel& cancel)>& work);

/// Adds `verified`, `original`, `transformed`, `speedup` and the rest to the object of `show`.
void addMeasurement(nlohmann::ordered_json& json, const Measurement& measurement);

/// The verification, the times and the speed-up, as lines of text.
std::string measurementText(const Measurement& measurement);

} // namespace espalier::app
