#pragma once

// Talks to the program of runtime/agent.c, through a launcher's standard streams.

#include "core/model/cancel.h"

#include <mutex>
#include <sys/types.h>

namespace espalier {

/// The launcher ended, or its machine stopped answering. Every later request fails in the same way.
class ConnectionLost : public RunError {
public:
  using RunError::RunError;
};

class Connection {
public:
  using Message = std::vector<std::string>;

  /// Runs `LAUNCHER sh`, and has that shell build and start the agent. It waits for as long as the
  /// launcher does, as in a queue. Throws Error with the launcher's messages, or Cancelled.
  Connection(std::string launcher, const Cancel& cancel);
  /// Waits for the agent to clean up.
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// The agent's own folder, which ends with it.
  const std::string& folder() const { return folder_; }

  /// The fields of the reply, after its "ok". Any thread may ask. Throws RunError.
  Message ask(const Message& request);
  /// Throws ConnectionLost if an earlier request did.
  void requireOpen();

private:
  void launch();
  void awaitAgent(const Cancel& cancel);
  void hangUp(bool patiently);
  [[noreturn]] void lose(const std::string& cause);
  std::string messages() const;

  void await(short events);
  void send(std::string_view bytes);
  void receiveMore();
  std::string receiveLine();

  std::string launcher_;
  std::string folder_;
  std::mutex mutex_; ///< Held from a request to its reply.
  pid_t process_ = -1;
  int socket_ = -1;   ///< The launcher's standard input and output.
  int errors_ = -1;   ///< A file in memory that takes its standard error.
  std::string input_; ///< Received, and not yet used.
  std::string lost_;  ///< The message of ConnectionLost, once that was thrown.
};

} // namespace espalier
