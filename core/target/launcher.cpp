#include "core/target/launcher.h"

#include "core/target/compiler.h"
#include "core/target/connection.h"
#include "core/target/system_files.h"

#include <QByteArray>
#include <QDeadlineTimer>
#include <fmt/format.h>

#include <sstream>

namespace espalier {
namespace {

using Message = Connection::Message;

Message concatenate(Message first, const Message& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// For cleaning up. After a lost connection the agent has done that itself.
void tryTo(Connection& connection, const Message& request) noexcept {
  try {
    connection.ask(request);
  } catch (const RunError&) {
    return;
  }
}

class LaunchedProcess : public Process {
public:
  LaunchedProcess(std::shared_ptr<Connection> connection, const Command& command)
      : connection_(std::move(connection)) {
    Message request = {"spawn", command.folder, std::to_string(command.variables.size())};
    for (const auto& [name, value] : command.variables)
      request.push_back(name + '=' + value);
    request.push_back(command.program);
    id_ = connection_->ask(concatenate(request, command.arguments)).at(0);
  }
  ~LaunchedProcess() override { tryTo(*connection_, {"forget", id_}); }

  void write(const std::string& text) override { connection_->ask({"write", id_, text}); }

  std::optional<std::string> readLine(std::chrono::milliseconds patience) override {
    std::string& output = unread_.output;
    if (output.find('\n') == std::string::npos)
      poll(patience, true);
    const std::size_t end = output.find('\n');
    if (end == std::string::npos)
      return {};
    std::string line = output.substr(0, end);
    output.erase(0, end + 1);
    return line;
  }

  /// Without patience it only tells what the last poll found, which saves a round trip.
  std::optional<Ending> wait(std::chrono::milliseconds patience) override {
    for (const QDeadlineTimer deadline(patience, Qt::PreciseTimer);
         !ended_ && !deadline.hasExpired();)
      poll(std::chrono::milliseconds(deadline.remainingTime()), false);
    return ended_ ? std::optional(unread_) : std::nullopt;
  }

private:
  void poll(std::chrono::milliseconds patience, bool untilOutput) {
    // Other threads wait for the connection meanwhile.
    const auto limit = std::min(patience, 10 * pollInterval).count();
    const Message reply =
        connection_->ask({"poll", id_, std::to_string(limit), untilOutput ? "1" : "0"});
    unread_.output += reply.at(0);
    unread_.errors += reply.at(1);
    ended_ = reply.size() > 2;
    if (!ended_)
      return;
    unread_.status = std::stoi(reply.at(2));
    unread_.signal = std::stoi(reply.at(3));
    unread_.seconds = QByteArray::fromStdString(reply.at(4)).toDouble();
  }

  std::shared_ptr<Connection> connection_;
  std::string id_;
  Ending unread_;
  bool ended_ = false;
};

class LaunchedExecutor : public Executor {
public:
  LaunchedExecutor(const std::string& launcher, const Cancel& cancel)
      : connection_(std::make_shared<Connection>(launcher, cancel)) {
    const Message facts = connection_->ask({"probe"});
    machine_ = withSystemFiles(
        {.processor = facts.at(1),
         .cores = std::stoi(facts.at(2)),
         .memory = static_cast<double>(std::stol(facts.at(3))),
         .firstCache = std::max(std::stol(facts.at(4)), 0L),
         .secondCache = std::max(std::stol(facts.at(5)), 0L),
         .host = launcher.empty() ? "" : facts.at(0)},
        [&](const std::string& path) { return firstField({"get", path}).value_or(""); });
  }

  Machine probe() const override {
    connection_->requireOpen();
    return machine_;
  }

  std::string variable(const std::string& name) const override {
    return remembered({"variable", name});
  }

  std::string findProgram(const std::string& name) const override {
    if (name.starts_with('/'))
      return remembered({"executable", name});
    Message request = {"executable"};
    std::istringstream folders(variable("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');)
      if (folder.starts_with('/'))
        request.push_back(folder + '/' + name);
    return remembered(request);
  }

  std::unique_ptr<Process> spawn(const Command& command) const override {
    return std::make_unique<LaunchedProcess>(connection_, command);
  }

  std::string cacheFolder() const override { return connection_->folder(); }

  /// Its name occurs in no other text, since a build's key leaves that name out.
  std::string makeScratchFolder() const override {
    const std::string name = fmt::format("build-{:06}", ++folders_);
    put(cacheFolder(), {{name + '/', ""}});
    return cacheFolder() + '/' + name;
  }

  void put(const std::string& folder, const std::vector<StoredFile>& files) const override {
    Message request = {"put"};
    for (const auto& [name, text] : files)
      request.insert(request.end(), {folder + '/' + name, text});
    connection_->ask(request);
  }

  std::optional<std::string> get(const std::string& path) const override {
    return firstField({"get", path});
  }

  std::vector<std::string> stamps(const std::vector<std::string>& paths) const override {
    return connection_->ask(concatenate({"stamps"}, paths));
  }

  bool isExecutable(const std::string& path) const override {
    return firstField({"executable", path}).has_value();
  }

  void move(const std::string& from, const std::string& to) const override {
    connection_->ask({"move", from, to});
  }

  void removeFolder(const std::string& path) const override {
    tryTo(*connection_, {"remove", path});
  }

private:
  std::optional<std::string> firstField(const Message& request) const {
    Message reply = connection_->ask(request);
    return reply.empty() ? std::nullopt : std::optional(std::move(reply.front()));
  }

  /// For answers that do not change, and that each build would ask for again.
  std::string remembered(const Message& request) const {
    const std::scoped_lock lock(mutex_);
    if (!answers_.contains(request))
      answers_.emplace(request, firstField(request).value_or(""));
    return answers_.at(request);
  }

  std::shared_ptr<Connection> connection_;
  Machine machine_;
  mutable std::atomic<long> folders_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<Message, std::string> answers_;
};

} // namespace

std::shared_ptr<const Executor> launchExecutor(const std::string& launcher, const Cancel& cancel) {
  return std::make_shared<LaunchedExecutor>(launcher, cancel);
}

RunSettings withLaunchers(RunSettings settings, const std::vector<std::string>& launchers,
                          bool anyCompiler, const Cancel& cancel) {
  for (const std::string& launcher : launchers)
    settings.machines.push_back(launchExecutor(launcher, cancel));
  if (launchers.empty() || !anyCompiler)
    return settings;
  const Executor& machine = *settings.machines.front();
  for (const Compiler compiler : {settings.compiler, Compiler::Clang, Compiler::Gcc}) {
    RunSettings tried = settings;
    tried.compiler = compiler;
    if (!machine.findProgram(programFor(tried, machine)).empty())
      return tried;
  }
  return settings;
}

} // namespace espalier
