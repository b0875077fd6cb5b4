#include "core/measure/instruction_mix.h"

#include <QRegularExpression>
#include <fmt/format.h>

namespace espalier {
namespace {

/// An arithmetic instruction.
struct Arithmetic {
  QString operation; ///< "add", "fmadd"
  int lanes = 1;
  bool floating = true;
};

int registerBytesIn(const QString& text) {
  return text.contains("%zmm") ? 64 : text.contains("%ymm") ? 32 : 16;
}

std::optional<Arithmetic> arithmeticOf(const QString& text) {
  static const QRegularExpression floating(
      R"(^v?(add|sub|mul|div|sqrt|min|max|addsub|hadd|round|rndscale|rcp|rsqrt|fn?m(?:add|sub)+)\d*([ps])([hsd]) )");
  static const QRegularExpression integer(
      R"(^v?p(add|sub|mul|madd|min|max|sll|srl|sra|rol|avg|cmp|abs|sad|dp|popcnt|and|or|ternlog)\w*?([bwdq]?) .*%[xyz]mm)");
  static const QRegularExpression arm(
      R"(^(f?)(n?m(?:l[as]|add|sub)|add|sub|mul|div|sqrt|min|max)\w* (?:v\d+\.(\d+)[bhsd]|[hsd]\d+),)");
  if (const auto match = floating.match(text); match.hasMatch()) {
    const int bytes = 2 << QStringLiteral("hsd").indexOf(match.captured(3));
    return Arithmetic{match.captured(1),
                      match.captured(2) == "p" ? registerBytesIn(text) / bytes : 1};
  }
  if (const auto match = integer.match(text); match.hasMatch()) {
    const int bytes =
        match.captured(2).isEmpty() ? 8 : 1 << QStringLiteral("bwdq").indexOf(match.captured(2));
    return Arithmetic{match.captured(1), registerBytesIn(text) / bytes, false};
  }
  if (const auto match = arm.match(text); match.hasMatch())
    return Arithmetic{match.captured(2), std::max(match.captured(3).toInt(), 1),
                      match.captured(1) == "f"};
  return std::nullopt;
}

int flopsInLane(const QString& operation) {
  static const QRegularExpression fused("m(add|sub|l[as])");
  static const QRegularExpression plain("add|sub|mul|div|sqrt");
  return operation.contains(fused) ? 2 : operation.contains(plain) ? 1 : 0;
}

bool movesMemory(const std::string& callee) {
  return callee == "memcpy" || callee == "memmove" || callee == "memset";
}

} // namespace

void InstructionMix::add(const Instruction& instruction) {
  static const QRegularExpression store(
      R"(^v?mov(?:[ua]p[sd]|dq[ua]\d*|ntp[sd]|ntdq) %[xyz]mm\d+,.*\((?!%rsp\))|^st(?:r|p|ur) q)");
  const QString text = QString::fromStdString(instruction.text);
  ++instructions;
  gathers += text.contains("gather") || text.contains("scatter") ? 1 : 0;
  if (callee.empty())
    callee = instruction.callee;
  if (const std::optional<Arithmetic> work = arithmeticOf(text)) {
    ++(work->lanes > 1 ? packed : scalar);
    // Integer vectors beside floating-point ones mostly hold masks and subscripts.
    if (work->lanes > 1 && (work->floating || flops == 0))
      lanes = work->floating && flops == 0 ? work->lanes : std::max(lanes, work->lanes);
    flops += work->floating ? work->lanes * flopsInLane(work->operation) : 0;
    divisions += work->operation == "div" || work->operation == "sqrt" ? 1 : 0;
  } else if (text.contains(store)) {
    ++vectorStores;
    vectorBytes = std::max(vectorBytes, registerBytesIn(text));
  }
}

bool InstructionMix::vectorised() const {
  // What is the same in all lanes is computed once, before a vector of results is stored.
  if (vectorStores > 0 && packed * lanes > scalar)
    return true;
  return packed + scalar > 0 ? packed > scalar : vectorStores > 0 || movesMemory(callee);
}

std::string InstructionMix::verdict() const {
  if (!vectorised())
    return "not vectorised";
  if (packed > 0)
    return fmt::format("vectorised, {} lanes{}", lanes, gathers > 0 ? ", gathered one by one" : "");
  return vectorStores > 0 ? fmt::format("vectorised, {} bytes", vectorBytes) : "done by " + callee;
}

} // namespace espalier
