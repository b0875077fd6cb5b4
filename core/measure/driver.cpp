#include "core/measure/driver.h"

#include "core/measure/integers.h"

#include <QElapsedTimer>
#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace espalier {
namespace {

constexpr double noLimit = 1e9;
const char* const dataMaker = "the code that makes the input";

std::string describe(const Place& place, const Sizes& sizes, const Footprints& footprints,
                     const OddCall& oddity) {
  const auto size =
      place.rank == 0 && place.contents.empty()
          ? sizes.find(place.parameter.empty() ? sizeKey(place.element) : place.parameter)
          : sizes.end();
  const bool extreme = oddity.extreme && oddity.extreme->first == place.parameter;
  const auto bounds = footprints.bounds.find(place.array);
  const BoundValues values = bounds == footprints.bounds.end() ? BoundValues() : bounds->second;
  std::string text = fmt::format(" {} {:d} {} {:d} {} {} {}", static_cast<int>(place.role),
                                 size != sizes.end() || (place.value && footprints.passedValues),
                                 size == sizes.end() ? fmt::to_string(place.value.value_or(0))
                                 : extreme           ? oddity.extreme->second
                                                     : fmt::to_string(size->second),
                                 footprints.open.contains(place.array),
                                 static_cast<int>(values.kind), values.limit, place.rank);
  if (place.rank > 0)
    for (const auto& [first, last] : footprints.boxes.at(place.array))
      text += fmt::format(" {} {}", first, last);
  text += fmt::format(" {}", place.pointers.size());
  for (const Expr& pointer : place.pointers)
    text += fmt::format(" {}", subscriptsIn(pointer));
  return text;
}

} // namespace

void Driver::start() {
  // Threads that spin after a parallel run would slow the next one down.
  process_ = executor_.spawn({.program = program_, .variables = {{"KMP_BLOCKTIME", "2"}}});
  loaded_.clear();
  ask("glue " + glue_, dataMaker, noLimit);
}

void Driver::prepare(const std::vector<Place>& places, const Sizes& sizes,
                     const Footprints& footprints, Flavour flavour, int seed,
                     const OddCall& oddity) {
  sizes_ = sizes;
  if (oddity.extreme)
    sizes_.erase(oddity.extreme->first);
  if (!process_)
    start();
  std::string layout = fmt::format("layout {:.0f} {:.0f} {}", memory_,
                                   footprints.indexLimit > 0 ? footprints.room : 0, places.size());
  labels_.clear();
  for (const Place& place : places) {
    layout += describe(place, sizes, footprints, oddity);
    labels_.push_back(place.label);
  }
  ask(layout, dataMaker, noLimit);
  if (const std::optional<Overlap>& overlap = oddity.overlap)
    ask(fmt::format("overlap {} {} {} {} {} {}", overlap->host, overlap->hostCorner, overlap->guest,
                    overlap->guestCorner, overlap->shift, overlap->unit),
        dataMaker, noLimit);
  for (const auto& [place, step] : oddity.nulls)
    ask(fmt::format("null {} {}", place, step), dataMaker, noLimit);
  ask(fmt::format("fill {} {} {} {}", static_cast<int>(flavour), seed, footprints.usedLimit(),
                  static_cast<int>(footprints.indices)),
      dataMaker, noLimit);
}

void Driver::replay(const std::string& request) {
  ask("replay " + request, dataMaker, noLimit);
}

double Driver::run(const Version& version, int threads, long repeats, double limit) {
  if (loaded_ != version.library)
    for (const QString& name :
         ask("load " + version.library, version.name, std::max(limit, 10.0)).mid(1))
      standIns_.insert(name.toStdString());
  loaded_ = version.library;
  const QStringList reply = ask(fmt::format("run {} {}", threads, repeats), version.name, limit);
  fallback_.reset();
  if (const int outcome = reply.at(2).toInt(); outcome >= 0)
    fallback_ =
        fmt::format("the new loops did not run{}: the guard chose the original ones, because {}",
                    atSizes(sizes_), version.failures.at(outcome));
  // No clock resolves less, and ratios must stay finite.
  constexpr double tick = 1e-9;
  return std::max(reply.at(1).toDouble(), tick);
}

void Driver::startSampling(double interval) {
  ask(fmt::format("watch {:.0f}", 1e9 * interval), "the sampler", noLimit);
}

std::vector<StackSample> Driver::stopSampling() {
  std::vector<StackSample> samples;
  for (const QString& word : ask("samples", "the sampler", noLimit).mid(1)) {
    const QStringList fields = word.split(',');
    StackSample& sample =
        samples.emplace_back(fields.at(0) == "1", fields.at(1) == "1", fields.at(2).toInt());
    for (const QString& address : fields.mid(3))
      sample.frames.push_back(address.toULongLong(nullptr, 16));
  }
  return samples;
}

Census Driver::keep() {
  const QStringList reply = ask("keep", "the original code", noLimit);
  if (reply.front() == "stray") {
    process_.reset();
    throw Crashed("the original code " + outOfBounds(reply));
  }
  if (reply.front() == "beyond") {
    std::map<int, std::pair<long, long>> reached;
    for (qsizetype at = 1; at < reply.size(); at += 3)
      reached[reply.at(at).toInt()] = {reply.at(at + 1).toLong(), reply.at(at + 2).toLong()};
    throw Outgrown(fmt::format("the original code reaches outside the bounds of {}{}",
                               labels_.at(reached.begin()->first), atSizes(sizes_)),
                   reached);
  }
  return {reply.at(1).toLong(), reply.at(2).toLong(), reply.at(3).toLong()};
}

std::optional<std::string> Driver::compare(double tolerance) {
  const QStringList reply =
      ask(fmt::format("compare {}", tolerance), "the transformed code", noLimit);
  if (reply.front() == "ok")
    return {};
  if (reply.front() == "stray") {
    // It may have damaged more than was seen.
    process_.reset();
    return "the transformed code " + outOfBounds(reply);
  }
  std::string element = labels_.at(reply.at(1).toInt());
  for (const QString& subscript : reply.mid(4))
    element += '[' + subscript.toStdString() + ']';
  return fmt::format("{} is {} after the original code, but {} after the transformed code{}",
                     element, reply.at(2).toStdString(), reply.at(3).toStdString(),
                     atSizes(sizes_));
}

QStringList Driver::ask(const std::string& command, const std::string& subject, double limit) {
  QElapsedTimer clock;
  clock.start();
  process_->write(command + '\n');
  std::optional<std::string> line;
  while (!(line = process_->readLine(pollInterval))) {
    // It may have replied just before it ended.
    if (const std::optional<Ending> ending = process_->wait({}))
      reportEnd(subject, ending->output.substr(0, ending->output.find('\n')), *ending);
    if (cancel_.requested() || static_cast<double>(clock.elapsed()) > 1000 * limit) {
      process_.reset();
      cancel_.throwIfRequested();
      throw Hung(fmt::format("{} was stopped after {}{}: it hangs, or is far too slow", subject,
                             formatSeconds(limit), atSizes(sizes_)));
    }
  }
  if (*line == "memory" || *line == "layout" || *line == "link" || line->starts_with("lost "))
    reportEnd(subject, *line, process_->wait(std::chrono::seconds(30)).value_or(Ending()));
  return QString::fromStdString(*line).split(' ');
}

void Driver::reportEnd(const std::string& subject, const std::string& reply, const Ending& ending) {
  process_.reset();
  if (reply == "memory")
    throw Error(fmt::format("cannot run{}: the data does not fit in memory. Choose smaller sizes",
                            atSizes(sizes_)));
  if (reply == "layout")
    throw RunError("cannot lay out the arrays of this region in memory");
  if (reply == "link")
    throw RunError(fmt::format("{} does not link: {}", subject,
                               ending.errors.substr(ending.errors.find(": ") + 2)));
  if (reply.starts_with("lost "))
    throw Crashed(fmt::format("{} {}", subject, outOfBounds(QString(reply.c_str()).split(' '))));
  const std::string how = ending.signal != 0
                              ? fmt::format("crashed ({})", strsignal(ending.signal))
                              : fmt::format("ended the process with status {}", ending.status);
  const std::string message = fmt::format("{} {}{}", subject, how, atSizes(sizes_));
  if (ending.signal == 0 || ending.signal == SIGABRT)
    throw Ended(message, how);
  throw Crashed(message);
}

std::string Driver::outOfBounds(const QStringList& reply) const {
  // Code that runs wild may overwrite the driver's own records before it faults.
  const int index = reply.at(1).toInt();
  const bool known = index >= 0 && index < std::ssize(labels_);
  return fmt::format("{} outside {}{}", reply.value(2) == "wrote" ? "writes" : "reaches",
                     known ? "the bounds of " + labels_[index] : "its variables", atSizes(sizes_));
}

std::string atSizes(const Sizes& sizes) {
  return sizes.empty() ? "" : " at " + toString(sizes);
}

} // namespace espalier
