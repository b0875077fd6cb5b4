#include "core/search/starts/source_pragmas.h"

#include "core/model/c_tokens.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>

namespace espalier {
namespace {

struct LogicalLine {
  int number = 0;
  QString text;
};

/// Without comments and empty lines, and with continued lines joined.
std::vector<LogicalLine> logicalLines(const std::string& text) {
  std::vector<LogicalLine> lines;
  int number = 1;
  int done = 0;
  bool continued = false;
  for (const Token& token : tokenize(text)) {
    const auto breaks =
        static_cast<int>(std::count(text.begin() + done, text.begin() + token.span.begin, '\n'));
    number += breaks;
    if (lines.empty() || breaks > (continued ? 1 : 0))
      lines.push_back({number});
    else if (token.span.begin > done)
      lines.back().text += ' ';
    continued = token.text == "\\";
    if (!continued)
      lines.back().text += QString::fromUtf8(token.text);
    number += static_cast<int>(std::ranges::count(token.text, '\n'));
    done = token.span.end;
  }
  return lines;
}

using Macros = std::map<std::string, std::string>;

std::vector<Clause> clausesOf(const std::string& text, const Macros& macros) {
  std::vector<Clause> clauses;
  int depth = 0;
  bool apart = true; // Whether the next word starts an argument.
  for (const Token& token : tokenize(text)) {
    const auto macro = macros.find(std::string(token.text));
    const std::string word = macro == macros.end() ? std::string(token.text) : macro->second;
    if (word == "(" || word == ")" || word == "," || word == ":") {
      depth += (word == "(" ? 1 : 0) - (word == ")" ? 1 : 0);
      apart = true;
    } else if (depth <= 0 || clauses.empty()) {
      clauses.push_back({word});
    } else if (std::exchange(apart, false)) {
      clauses.back().arguments.push_back(word);
    } else {
      clauses.back().arguments.back() += word;
    }
  }
  return clauses;
}

} // namespace

std::map<int, std::vector<TextPragma>> pragmasByLine(const std::string& text,
                                                     const std::vector<std::string>& flags) {
  static const QRegularExpression definition(R"(^(?:# ?define |-D)?(\w+)[ =]\(?(\d+)\)?$)");
  static const QRegularExpression directive(R"(^# ?(\w+) ?(.*)$)");
  static const QRegularExpression operatorForm(R"re(^_Pragma ?\( ?"([^"]*)" ?\) ?(.*)$)re");
  Macros macros;
  // The first definition holds, as a file's own is often a default under #ifndef.
  const auto define = [&](const QString& line) {
    if (const auto match = definition.match(line); match.hasMatch())
      macros.emplace(match.captured(1).toStdString(), match.captured(2).toStdString());
  };
  for (const std::string& flag : flags)
    define(QString::fromStdString(flag));

  std::map<int, std::vector<TextPragma>> found;
  std::vector<TextPragma> waiting;
  std::vector<bool> switchedOff; // For each open #if, whether it is `#if 0`.
  for (auto [number, line] : logicalLines(text)) {
    const bool on = std::ranges::count(switchedOff, true) == 0;
    const auto add = [&](const QString& pragma) {
      const std::string words = pragma.simplified().toStdString();
      if (on)
        waiting.push_back({number, words, clausesOf(words, macros)});
    };
    for (auto match = operatorForm.match(line); match.hasMatch();
         match = operatorForm.match(line)) {
      add(match.captured(1));
      line = match.captured(2);
    }
    const auto match = directive.match(line);
    const QString word = match.captured(1);
    if (word == "pragma") {
      add(match.captured(2));
    } else if (word == "define" && on) {
      define(line);
    } else if (word.startsWith("if")) {
      switchedOff.push_back(word == "if" && match.captured(2) == "0");
    } else if (word.startsWith("el") && !switchedOff.empty()) {
      switchedOff.back() = false;
    } else if (word == "endif" && !switchedOff.empty()) {
      switchedOff.pop_back();
      for (TextPragma& pragma : waiting)
        pragma.conditional = true;
    } else if (word.isEmpty() && !line.isEmpty() && on && !waiting.empty()) {
      found[number] = std::exchange(waiting, {});
    }
  }
  return found;
}

} // namespace espalier
