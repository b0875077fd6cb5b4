#include "core/measure/strict_ir.h"

#include <QRegularExpression>

namespace espalier {

std::string strictIr(const std::string& module) {
  static const QRegularExpression flags(
      R"(\b(fadd|fsub|fmul|fdiv|frem|fneg|fcmp|fpext|fptrunc|call|select|phi|add|sub|mul|shl))"
      R"((?: (?:fast|reassoc|contract|nnan|ninf|nsz|arcp|afn|nsw|nuw)\b)+)");
  static const QRegularExpression fused(R"(^declare (.+) @llvm\.(fmuladd\.\w+)\(.*$)",
                                        QRegularExpression::MultilineOption);
  QString text = QString::fromLatin1(module.data(), std::ssize(module));
  text.replace(flags, "\\1");
  text.replace(fused, "define internal \\1 @espalier.\\2(\\1 %a, \\1 %b, \\1 %c) alwaysinline {\n"
                      "  %product = fmul \\1 %a, %b\n"
                      "  %sum = fadd \\1 %product, %c\n"
                      "  ret \\1 %sum\n"
                      "}");
  text.replace("@llvm.fmuladd.", "@espalier.fmuladd.");
  return text.toLatin1().toStdString();
}

} // namespace espalier
