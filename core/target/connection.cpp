#include "core/target/connection.h"

#include "core/model/tools.h"
#include "core/target/executor.h"

#include <QByteArray>
#include <QDeadlineTimer>
#include <fmt/format.h>

#include <csignal>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace espalier {
namespace {

using namespace std::chrono_literals;

/// The agent answers at once, unless it removes a large folder.
constexpr auto silenceLimit = 120s;
constexpr std::string_view greeting = "espalier-agent ";

/// ssh gives its words to a shell, and srun does not. The one word `sh` means the same to both, so
/// all else goes through standard input. The braces make the shell read all of it before it starts.
std::string startingScript() {
  static const std::vector<StoredFile> files = {
#include "target_runtime.inc"
  };
  std::string script = R"({
home=$(mktemp -d "${TMPDIR:-/tmp}/espalier-XXXXXX") && home=$(cd "$home" && pwd -P) || exit
trap 'rm -rf "$home"' EXIT
trap exit HUP INT TERM
)";
  for (const auto& [name, text] : files)
    script += fmt::format("cat >\"$home/{}\" <<'ESPALIER_END'\n{}ESPALIER_END\n", name, text);
  return script + "for compiler in cc gcc clang " + llvmTool("clang") + R"(; do
  command -v $compiler >/dev/null || continue
  TMPDIR=$home $compiler -w -o "$home/agent" "$home"/*.c >&2 </dev/null || exit
  test -x "$home/agent" && exec "$home/agent" "$home"
  echo "programs cannot run from $home; set TMPDIR to a folder where they can" >&2
  exit
done
echo "the machine has no C compiler: none of cc, gcc and clang is on its PATH" >&2
exit
}
)";
}

} // namespace

Connection::Connection(std::string launcher, const Cancel& cancel)
    : launcher_(std::move(launcher)) {
  try {
    launch();
    send(startingScript());
    awaitAgent(cancel);
  } catch (const ConnectionLost& failure) {
    hangUp(false);
    throw Error(failure.what());
  } catch (...) {
    hangUp(false);
    throw;
  }
}

Connection::~Connection() {
  hangUp(lost_.empty());
}

void Connection::launch() {
  std::array<int, 2> ends{};
  errors_ = memfd_create("launcher", MFD_CLOEXEC);
  if (errors_ < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    lose(std::generic_category().message(errno));
  socket_ = ends[0];
  const std::string line = fmt::format("exec env {} sh", launcher_);
  process_ = fork();
  if (process_ == 0) {
    // It stays in our process group, where it can ask for a password. Ctrl+C is ours to handle.
    std::signal(SIGINT, SIG_IGN);
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(errors_, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
}

/// A login may print lines of its own first.
void Connection::awaitAgent(const Cancel& cancel) {
  for (;;) {
    for (pollfd ready{socket_, POLLIN};
         input_.empty() && poll(&ready, 1, pollInterval.count()) < 1;)
      cancel.throwIfRequested();
    if (const std::string line = receiveLine(); line.starts_with(greeting)) {
      folder_ = line.substr(greeting.size());
      return;
    }
  }
}

/// The end of its input tells the agent to clean up, after which the launcher ends by itself.
void Connection::hangUp(bool patiently) {
  if (socket_ >= 0)
    shutdown(socket_, SHUT_WR);
  const auto endsWithin = [&](std::chrono::milliseconds patience) {
    for (const QDeadlineTimer deadline(patience); waitpid(process_, nullptr, WNOHANG) == 0;) {
      if (deadline.hasExpired())
        return false;
      std::this_thread::sleep_for(2ms);
    }
    return true;
  };
  if (process_ > 0 && !endsWithin(patiently ? silenceLimit : 1s) && kill(process_, SIGTERM) == 0 &&
      !endsWithin(5s) && kill(process_, SIGKILL) == 0)
    waitpid(process_, nullptr, 0);
  for (const int file : {socket_, errors_})
    if (file >= 0)
      close(file);
}

std::string Connection::messages() const {
  constexpr off_t shown = 4000;
  QByteArray text(shown, '\0');
  const off_t start = std::max(lseek(errors_, 0, SEEK_END) - shown, off_t(0));
  text.resize(std::max(pread(errors_, text.data(), shown, start), ssize_t(0)));
  return text.trimmed().toStdString();
}

void Connection::lose(const std::string& cause) {
  const std::string said = messages();
  lost_ =
      fmt::format("{} {}: {}", folder_.empty() ? "cannot start work" : "lost the connection",
                  launcher_.empty() ? "on this machine" : fmt::format("through `{}`", launcher_),
                  said.empty() ? cause : said);
  throw ConnectionLost(lost_);
}

void Connection::await(short events) {
  pollfd ready{socket_, events};
  int count = -1;
  while (count < 0)
    count = poll(&ready, 1, std::chrono::milliseconds(silenceLimit).count());
  if (count == 0)
    lose(fmt::format("there was no answer for {} s", silenceLimit.count()));
}

void Connection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    await(POLLOUT);
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
      lose("the launcher ended");
    bytes.remove_prefix(std::max(sent, ssize_t(0)));
  }
}

void Connection::receiveMore() {
  std::array<char, 1 << 16> bytes;
  await(POLLIN);
  const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count <= 0)
    lose("the launcher ended");
  input_.append(bytes.data(), count);
}

std::string Connection::receiveLine() {
  while (input_.find('\n') == std::string::npos)
    receiveMore();
  std::string line = input_.substr(0, input_.find('\n'));
  input_.erase(0, line.size() + 1);
  return line;
}

void Connection::requireOpen() {
  const std::scoped_lock lock(mutex_);
  if (!lost_.empty())
    throw ConnectionLost(lost_);
}

Connection::Message Connection::ask(const Message& request) {
  const std::scoped_lock lock(mutex_);
  if (!lost_.empty())
    throw ConnectionLost(lost_);
  std::string bytes = fmt::format("{}\n", request.size());
  for (const std::string& field : request)
    bytes += fmt::format("{}\n{}\n", field.size(), field);
  send(bytes);

  const auto number = [&] {
    bool valid = false;
    const qulonglong value = QByteArray::fromStdString(receiveLine()).toULongLong(&valid);
    if (!valid)
      lose("the launcher changed what passed through it. It must start one task, without a "
           "terminal or labels");
    return value;
  };
  Message reply;
  for (auto count = number(); count > 0; --count) {
    const auto size = number();
    while (input_.size() <= size)
      receiveMore();
    reply.push_back(input_.substr(0, size));
    input_.erase(0, size + 1);
  }
  if (reply.at(0) != "ok")
    throw RunError(reply.back());
  reply.erase(reply.begin());
  return reply;
}

} // namespace espalier
