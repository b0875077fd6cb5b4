#pragma once

// A real sshd and a real Slurm of one node, on the loopback interface. Each has its own keys, ports
// and folders, and stops with its object.

#include "tests/support/cli.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QSysInfo>
#include <QTest>

#include <arpa/inet.h>
#include <csignal>
#include <list>
#include <netdb.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace espalier::test {

/// Generous, since a loaded machine is slow; it only bounds how long a failure takes.
constexpr int patience = 120'000;

inline QString findTool(const QString& name) {
  const QString path = QStandardPaths::findExecutable(name);
  return path.isEmpty() ? QStandardPaths::findExecutable(name, {"/usr/sbin", "/sbin"}) : path;
}

inline int freePort() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) != 0)
    qFatal("there is no free port");
  close(listener);
  return ntohs(address.sin_port);
}

class Server {
public:
  Server() { QDir().mkpath(temporaries()); }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    for (; !daemons_.empty(); daemons_.pop_back()) {
      daemons_.back().terminate();
      daemons_.back().waitForFinished();
    }
  }

  /// For --on.
  const QString& launcher() const { return launcher_; }
  /// The TMPDIR of what it launches.
  QString temporaries() const { return folder_.path("tmp"); }
  /// What its programs printed, to explain a failure.
  QString log() {
    QString text;
    for (QProcess& daemon : daemons_)
      text += daemon.readAll();
    return text;
  }

protected:
  QProcess& start(const QString& program, const QStringList& arguments) {
    QProcess& daemon = daemons_.emplace_back();
    daemon.setProcessChannelMode(QProcess::MergedChannels);
    daemon.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
    daemon.start(findTool(program), arguments);
    return daemon;
  }

  Scratch folder_;
  QString launcher_;

private:
  std::list<QProcess> daemons_;
};

class SshServer : public Server {
public:
  static bool isInstalled() { return !findTool("sshd").isEmpty() && !findTool("ssh").isEmpty(); }

  /// The login has only `path` as its PATH.
  explicit SshServer(const QString& path) {
    // As root, sshd insists on this empty folder, which otherwise its service makes.
    madeRunFolder_ = geteuid() == 0 && QDir().mkdir(runFolder);
    for (const char* key : {"host", "user"})
      runProgram("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", folder_.path(key)});
    const int port = freePort();
    const QString server = folder_.write("sshd_config", QString(R"(
ListenAddress 127.0.0.1:%1
HostKey %2/host
AuthorizedKeysFile %2/user.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
PermitUserRC no
SetEnv TMPDIR=%2/tmp HOME=%2
ForceCommand PATH=%3; eval "$SSH_ORIGINAL_COMMAND"
)")
                                                            .arg(port)
                                                            .arg(folder_.path("."), path)
                                                            .toUtf8());
    const QString client = folder_.write("ssh_config", QString(R"(
HostName 127.0.0.1
Port %1
IdentityFile %2/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %2/known_hosts
GlobalKnownHostsFile %2/known_hosts
StrictHostKeyChecking accept-new
BatchMode yes
LogLevel ERROR
)")
                                                           .arg(port)
                                                           .arg(folder_.path("."))
                                                           .toUtf8());
    launcher_ = "ssh -F " + client + " node7";
    start("sshd", {"-D", "-e", "-f", server}).waitForReadyRead(patience);
  }
  ~SshServer() {
    if (madeRunFolder_)
      QDir().rmdir(runFolder);
  }

private:
  static constexpr const char* runFolder = "/run/sshd";
  bool madeRunFolder_ = false;
};

class SlurmCluster : public Server {
public:
  static bool isInstalled() {
    return std::ranges::none_of(std::array{"munged", "slurmctld", "slurmd", "srun"},
                                [](const char* name) { return findTool(name).isEmpty(); });
  }

  /// Slurm listens on the address of the machine's own name, which must not be open to others.
  static QString loopbackAddress() {
    const hostent* host = gethostbyname(qPrintable(QSysInfo::machineHostName()));
    const QString address = host ? inet_ntoa(*reinterpret_cast<in_addr*>(host->h_addr)) : "";
    return address.startsWith("127.") ? address : "";
  }

  SlurmCluster() {
    const QString key = folder_.path("munge.key");
    const QString socket = folder_.path("munge.socket");
    runProgram(findTool("mungekey"), {"--keyfile", key});
    start("munged", {"--foreground", "--force", "--key-file", key, "--socket", socket, "--pid-file",
                     folder_.path("munge.pid"), "--seed-file", folder_.path("munge.seed")});
    std::ignore = QTest::qWaitFor([&] { return QFile::exists(socket); }, patience);
    const QString configuration = folder_.write(
        "slurm.conf", QString(R"(
ClusterName=espalier
SlurmctldHost=%1(%2)
SlurmctldPort=%3
SlurmdPort=%4
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=%5
SlurmdUser=%5
AuthInfo=socket=%6/munge.socket
StateSaveLocation=%6/state
SlurmdSpoolDir=%6/spool
SlurmctldPidFile=%6/slurmctld.pid
SlurmdPidFile=%6/slurmd.pid
ProctrackType=proctrack/pgid
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
NodeName=%1 NodeAddr=%2 CPUs=1
PartitionName=all Nodes=ALL Default=YES
)")
                          .arg(QSysInfo::machineHostName().section('.', 0, 0), loopbackAddress(),
                               QString::number(freePort()), QString::number(freePort()),
                               getpwuid(geteuid())->pw_name, folder_.path("."))
                          .toUtf8());
    for (const char* name : {"state", "spool"})
      QDir().mkpath(folder_.path(name));
    variable_ = "SLURM_CONF=" + configuration;
    launcher_ = variable_ + " TMPDIR=" + temporaries() + " srun -N1";
    start("slurmctld", {"-D", "-f", configuration});
    start("slurmd", {"-D", "-f", configuration});
  }

  /// The output of one of Slurm's commands.
  QString ask(const QStringList& command) const {
    return runProgram("env", QStringList{variable_} + command).out.trimmed();
  }

private:
  QString variable_;
};

} // namespace espalier::test
