#include "core/target/cgroup.h"

#include <QStringList>

#include <filesystem>
#include <sstream>

namespace espalier {
namespace {

QStringList split(const std::string& text, char separator) {
  return QString::fromStdString(text).split(separator);
}

/// The folders of the process's groups for `controller`, and of the groups above them.
///
/// A line of `groups` reads "4:cpu,cpuacct:/a/b", or "0::/a/b" in version 2. A line of `mounts`
/// reads "37 36 0:33 /a /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct", where /a is the
/// group at the top of the mount: a container sees only its own part of the hierarchy.
std::vector<std::string> foldersFor(const QString& controller, const std::string& groups,
                                    const std::string& mounts) {
  std::vector<std::string> folders;
  for (const QString& group : split(groups, '\n')) {
    const QString controllers = group.section(':', 1, 1);
    const bool unified = group.startsWith("0::");
    if (!unified && !controllers.split(',').contains(controller))
      continue;
    const std::filesystem::path path = group.section(':', 2).toStdString();
    for (const QString& mount : split(mounts, '\n')) {
      const QString system = mount.section(" - ", 1);
      if (unified ? !system.startsWith("cgroup2 ")
                  : !system.startsWith("cgroup ") ||
                        !system.section(' ', 2).split(',').contains(controller))
        continue;
      const auto below = path.lexically_relative(mount.section(' ', 3, 3).toStdString());
      if (below.empty() || *below.begin() == "..")
        continue;
      folders.push_back(mount.section(' ', 4, 4).toStdString());
      for (const std::filesystem::path& name : below)
        if (name != ".")
          folders.push_back(folders.back() + '/' + name.string());
    }
  }
  return folders;
}

void tighten(std::optional<double>& limit, double value) {
  limit = std::min(limit.value_or(value), value);
}

} // namespace

CgroupLimits cgroupLimits(const std::function<std::string(const std::string&)>& read) {
  const std::string groups = read("/proc/self/cgroup");
  const std::string mounts = read("/proc/self/mountinfo");
  CgroupLimits limits;
  // Where there is no limit, the files hold "max" or -1.
  for (const std::string& folder : foldersFor("cpu", groups, mounts))
    for (const std::string& text :
         {read(folder + "/cpu.max"),
          read(folder + "/cpu.cfs_quota_us") + ' ' + read(folder + "/cpu.cfs_period_us")})
      if (double quota = 0, period = 0;
          std::istringstream(text) >> quota >> period && quota > 0 && period > 0)
        tighten(limits.cores, quota / period);
  for (const std::string& folder : foldersFor("memory", groups, mounts))
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"})
      if (double bytes = 0; std::istringstream(read(folder + file)) >> bytes && bytes > 0)
        tighten(limits.bytes, bytes);
  return limits;
}

} // namespace espalier
