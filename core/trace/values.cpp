#include "core/trace/values.h"

#include "core/model/words.h"

#include <QString>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace espalier {
namespace {

/// The body does something that the interpreter cannot follow.
struct Uncomputable {};

/// An array, a cell, and for a variable that is declared in a loop the iteration that it lives in.
using Storage = std::tuple<int, long, std::vector<long>>;
using Stored = std::map<Storage, double>;

/// From 1 to 9, in no pattern that could hide a wrong order.
double sampleAt(const Storage& place, long sample) {
  const auto seed =
      static_cast<unsigned>(std::get<1>(place) * 31 + std::get<0>(place) * 17 + 7 + sample * 101);
  return 1 + (seed * seed * 2654435761U >> 20U) % 9;
}

double asType(double value, const Type& type) {
  if (type.kind == Type::Kind::Bool)
    return value != 0 ? 1 : 0;
  if (!type.isInteger())
    return value;
  // C would wrap around, or be undefined.
  const bool isSigned = type.kind == Type::Kind::Signed;
  const double limit =
      std::ldexp(1, static_cast<int>(std::min(type.bits - (isSigned ? 1 : 0), 53L)));
  if (!(value < limit && value > (isSigned ? -limit : -1)))
    throw Uncomputable();
  return std::trunc(value);
}

double arithmetic(Operator op, double left, double right) {
  switch (op) {
  case Operator::Add:
    return left + right;
  case Operator::Subtract:
    return left - right;
  case Operator::Multiply:
    return left * right;
  case Operator::Divide:
    return left / right;
  case Operator::Remainder:
    return std::fmod(left, right);
  case Operator::Less:
    return left < right;
  case Operator::LessEqual:
    return left <= right;
  case Operator::Greater:
    return left > right;
  case Operator::GreaterEqual:
    return left >= right;
  case Operator::Equal:
    return left == right;
  case Operator::NotEqual:
    return left != right;
  case Operator::Comma:
    return right;
  default:
    throw Uncomputable();
  }
}

double mathCall(const std::string& name, const std::vector<double>& arguments) {
  static const std::map<std::string, double (*)(double)> unary = {
      {"sqrt", std::sqrt}, {"exp", std::exp},   {"log", std::log},     {"sin", std::sin},
      {"cos", std::cos},   {"tanh", std::tanh}, {"floor", std::floor}, {"ceil", std::ceil},
      {"fabs", std::fabs}, {"abs", std::fabs}};
  static const std::map<std::string, double (*)(double, double)> binary = {
      {"fmin", std::fmin}, {"fmax", std::fmax}, {"pow", std::pow}};
  const std::string plain = name.ends_with('f') ? name.substr(0, name.size() - 1) : name;
  if (arguments.size() == 1 && unary.contains(plain))
    return unary.at(plain)(arguments[0]);
  if (arguments.size() == 2 && binary.contains(plain))
    return binary.at(plain)(arguments[0], arguments[1]);
  throw Uncomputable();
}

/// Runs one instance.
class Interpreter {
public:
  Interpreter(const Program& program, const Trace& trace, const TracePoint& point,
              const Stored& memory, long sample)
      : program_(program), trace_(trace), point_(point), memory_(memory), sample_(sample),
        statement_(program.statements[point.statement]) {}

  /// What it writes.
  Stored run() {
    if (!statement_.body)
      throw Uncomputable();
    value(*statement_.body);
    return written_;
  }

private:
  Storage storageOf(const Expr& node) const {
    const auto access =
        std::ranges::find(point_.accesses, node.reference, &TracedAccess::reference);
    if (node.reference < 0 || access == point_.accesses.end() || access->cell < 0)
      throw Uncomputable();
    const auto depth =
        std::min<long>(program_.arrays[access->array].localDepth, std::ssize(point_.iteration));
    return {
        access->array, access->cell, {point_.iteration.begin(), point_.iteration.begin() + depth}};
  }

  double load(const Storage& place) const {
    for (const Stored* stored : {&written_, &memory_})
      if (const auto found = stored->find(place); found != stored->end())
        return found->second;
    return sampleAt(place, sample_);
  }

  double store(const Expr& target, double number) {
    return written_[storageOf(target.meaning())] = asType(number, target.type);
  }

  double variable(const std::string& name) const {
    for (std::size_t position = 0; position < statement_.iterators.size(); ++position)
      if (statement_.iterators[position].name == name)
        return static_cast<double>(point_.iteration[position]);
    if (std::ranges::count(statement_.bindings, name, &Binding::name) > 0)
      throw Uncomputable();
    constexpr double sampleArgument = 2;
    const auto size = trace_.sizes.find(name);
    return size == trace_.sizes.end() ? sampleArgument : static_cast<double>(size->second);
  }

  static double literal(const std::string& text) {
    QString digits = QString::fromStdString(text).toLower();
    digits.chop(digits.endsWith('f') || digits.endsWith('l') ? 1 : 0);
    bool isNumber = false;
    const double number = digits.toDouble(&isNumber);
    return isNumber ? number : throw Uncomputable();
  }

  double unary(const Expr& node) {
    const double operand = value(node[0]);
    switch (node.op) {
    case Operator::Negate:
      return -operand;
    case Operator::Plus:
      return operand;
    case Operator::Not:
      return operand == 0;
    case Operator::PreIncrement:
    case Operator::PostIncrement:
      return store(node[0], operand + 1) - (node.op == Operator::PostIncrement ? 1 : 0);
    case Operator::PreDecrement:
    case Operator::PostDecrement:
      return store(node[0], operand - 1) + (node.op == Operator::PostDecrement ? 1 : 0);
    default:
      throw Uncomputable();
    }
  }

  double binary(const Expr& node) {
    const double left = value(node[0]);
    if (node.op == Operator::And)
      return left != 0 && value(node[1]) != 0;
    if (node.op == Operator::Or)
      return left != 0 || value(node[1]) != 0;
    return asType(arithmetic(node.op, left, value(node[1])), node.type);
  }

  std::vector<double> operandValues(const Expr& node) {
    std::vector<double> values;
    for (const Expr& operand : node.operands)
      values.push_back(value(operand));
    return values;
  }

  double value(const Expr& spelt) {
    const Expr& node = spelt.meaning();
    if (node.reference >= 0)
      return load(storageOf(node));
    switch (node.kind) {
    case Expr::Kind::Integer:
      return static_cast<double>(node.value);
    case Expr::Kind::Literal:
      return literal(node.text);
    case Expr::Kind::Variable:
      return variable(node.text);
    case Expr::Kind::Unary:
      return unary(node);
    case Expr::Kind::Binary:
      return binary(node);
    case Expr::Kind::Assign: {
      const double right = value(node[1]);
      return store(node[0],
                   node.op == Operator::None ? right : arithmetic(node.op, value(node[0]), right));
    }
    case Expr::Kind::Cast:
    case Expr::Kind::Conversion:
      return asType(value(node[0]), node.type);
    case Expr::Kind::Select:
    case Expr::Kind::If: {
      const std::size_t branch = value(node[0]) != 0 ? 1 : 2;
      return branch < node.operands.size() ? value(node[branch]) : 0;
    }
    case Expr::Kind::Call:
      return mathCall(node.text, operandValues(node));
    case Expr::Kind::Block:
      operandValues(node);
      return 0;
    default:
      throw Uncomputable();
    }
  }

  const Program& program_;
  const Trace& trace_;
  const TracePoint& point_;
  const Stored& memory_;
  long sample_;
  const Statement& statement_;
  Stored written_;
};

/// Positions in Trace::points. Those of one group run at once.
using Groups = std::vector<std::vector<int>>;

struct Computation {
  std::vector<Stored> written; ///< By each point of the trace.
  Stored memory;               ///< At the end.
};

/// Runs the groups of points one after the other.
Computation compute(const Program& program, const Trace& trace, const Groups& groups, long sample) {
  Computation result{std::vector<Stored>(trace.points.size())};
  for (const std::vector<int>& group : groups) {
    for (const int point : group)
      result.written[point] =
          Interpreter(program, trace, trace.points[point], result.memory, sample).run();
    for (const int point : group)
      for (const auto& [place, number] : result.written[point])
        result.memory[place] = number;
  }
  return result;
}

Groups referenceOrder(const Program& program, const Trace& trace, const Window& window) {
  std::map<std::pair<int, std::vector<long>>, int> positions;
  for (int position = 0; const TracePoint& point : trace.points)
    positions[{point.statement, point.iteration}] = position++;
  Groups order;
  for (const TracePoint& point : Timeline(program, program.reference, window).points) {
    const auto found = positions.find({point.statement, point.iteration});
    if (found == positions.end())
      throw Uncomputable();
    order.push_back({found->second});
  }
  return order;
}

Groups byTick(const Trace& trace) {
  Groups ticks(trace.ticks);
  for (int position = 0; const TracePoint& point : trace.points)
    ticks[point.tick].push_back(position++);
  return ticks;
}

/// Another order that the schedule allows: `sink` runs as soon as all that must precede it has.
Groups withEarly(const Trace& trace, const Timeline& order, int sink) {
  Groups early;
  Groups late;
  for (int position = 0; position < std::ssize(trace.points); ++position)
    (position == sink || order.precedes(trace.points[position], trace.points[sink]) ? early : late)
        .push_back({position});
  early.insert(early.end(), late.begin(), late.end());
  return early;
}

/// Equal as far as they are shown, so that a sum in another order does not count as wrong.
std::string shownNumber(double number) {
  return fmt::format("{:.6g}", number);
}

/// "A[5][0] = 8, where the original has 22", for each element that differs.
std::vector<std::string> differences(const Trace& trace, const Stored& found, const Stored& right) {
  std::vector<std::string> texts;
  for (const auto& [place, number] : found)
    if (const auto other = right.find(place);
        other != right.end() && shownNumber(other->second) != shownNumber(number))
      texts.push_back(fmt::format("{} = {}, where the original has {}",
                                  trace.arrays[std::get<0>(place)].element(std::get<1>(place)),
                                  shownNumber(number), shownNumber(other->second)));
  return texts;
}

} // namespace

void addWrongValues(Trace& trace, const Program& program, const Window& window,
                    const Timeline& order) {
  if (!trace.stale)
    return;
  Computation right;
  Computation found;
  try {
    // The stale value may equal the fresh one by chance, so other data are tried then.
    constexpr long samples = 3;
    const Groups original = referenceOrder(program, trace, window);
    for (long sample = 0; sample < samples; ++sample) {
      Computation expected = compute(program, trace, original, sample);
      Computation actual = compute(program, trace, byTick(trace), sample);
      if (actual.written == expected.written)
        actual = compute(program, trace,
                         withEarly(trace, order, trace.arrows[trace.stale->arrow].sink), sample);
      const bool shows = actual.written[trace.stale->point] != expected.written[trace.stale->point];
      if (shows || sample == 0) {
        right = std::move(expected);
        found = std::move(actual);
      }
      if (shows)
        break;
    }
  } catch (const Uncomputable&) {
    return;
  }
  for (int point = 0; point < std::ssize(trace.points); ++point)
    if (const auto wrong = differences(trace, found.written[point], right.written[point]);
        !wrong.empty())
      trace.wrongValues[point] = wrong.front();

  const std::vector<std::string> left = differences(trace, found.memory, right.memory);
  const std::string tally = fmt::format("{} {} up wrong", counted(left.size(), "element"),
                                        left.size() == 1 ? "ends" : "end");
  if (const auto first = trace.wrongValues.find(trace.stale->point);
      first != trace.wrongValues.end())
    trace.stale->values = fmt::format("On sample data, {} writes {}{}.", trace.name(first->first),
                                      first->second, left.empty() ? "" : "; " + tally);
  else if (!left.empty())
    trace.stale->values = fmt::format("On sample data, {}: {}.", tally, left.front());
}

} // namespace espalier
