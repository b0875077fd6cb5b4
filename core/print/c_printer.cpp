#include "core/print/c_printer.h"

#include "core/model/control_forms.h"
#include "core/print/cxx_spelling.h"
#include "core/print/pragmas.h"
#include "core/print/text.h"
#include "core/print/wrapping.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>

namespace espalier {
namespace {

using code::Block;
using code::Node;
using Kind = Expr::Kind;

class Printer {
public:
  explicit Printer(const PrintOptions& options) : options_(options) {}

  Listing print(const Block& contents) {
    listing_.ast = block(contents);
    return std::move(listing_);
  }

  Listing print(const code::Function& function, bool withBody) {
    if (!function.comment.empty())
      comment(function.comment);
    if (function.inlined)
      for (const char* line : {"#ifdef __clang__", "__attribute__((__always_inline__))", "#endif"})
        put(line);
    Line head;
    head << (function.isStatic ? "static " : "") << declared(function.result, function.name)
         << (function.parameters.empty() ? "(void" : "(");
    for (const Expr& parameter : function.parameters) {
      if (&parameter != &function.parameters.front())
        head.gap(",");
      head << declared(parameter.type, parameter.text);
    }
    put(head << (withBody ? ") {" : ");"));
    if (withBody) {
      listing_.ast = indented(function.body);
      put("}");
    }
    return std::move(listing_);
  }

private:
  std::string margin() const {
    std::string text = options_.margin;
    for (int level = 0; level < depth_; ++level)
      text += options_.indent;
    return text;
  }

  void put(const std::string& text) {
    listing_.lines.push_back({margin() + text, statement_, {}, loop_});
  }

  void put(const Line& line) {
    for (const std::string& text : line.wrapped(margin(), options_.indent, options_.width))
      listing_.lines.push_back({text, statement_, {}, loop_});
  }

  Line text(const Expr& expr) const {
    return Line(fragmentsOf(options_.cxx ? options_.cxx->spelt(expr) : expr, options_.spelling));
  }

  std::string declared(const Type& type, const std::string& name = {}) const {
    return options_.cxx ? options_.cxx->declaration(type, name) : declarationOf(type, name);
  }

  void comment(const std::string& text) {
    for (const std::string& line :
         commentLines(text, options_.width == 0 ? INT_MAX : options_.width - columnsOf(margin())))
      put(line);
  }

  void openMp(const std::vector<std::string>& pragmas) {
    if (pragmas.empty())
      return;
    if (options_.guardPragmas)
      put("#ifdef _OPENMP");
    for (const std::string& pragma : pragmas)
      put(pragma);
    if (options_.guardPragmas)
      put("#endif");
  }

  std::vector<AstRow> block(const Block& contents) {
    std::vector<AstRow> rows;
    for (const Node& node : contents) {
      const int first = static_cast<int>(listing_.lines.size());
      std::vector<AstRow> own = print(node);
      for (AstRow& row : own) {
        if (row.lastLine == 0) {
          row.firstLine = first;
          row.lastLine = static_cast<int>(listing_.lines.size()) - 1;
        }
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  std::vector<AstRow> indented(const Block& contents) {
    ++depth_;
    std::vector<AstRow> rows = block(contents);
    --depth_;
    return rows;
  }

  /// The rows are the loops, conditions and statements of the schedule, without what passes added.
  std::vector<AstRow> print(const Node& node) {
    if (node.as<code::For>())
      return loop(node);
    if (node.as<code::If>())
      return branch(node, "");
    if (const auto* instance = node.as<code::Instance>())
      return {statement(*instance)};
    if (const auto* configured = node.as<code::Configured>()) {
      put(fmt::format("#if {}", fmt::join(configured->conditions, " && ")));
      std::vector<AstRow> rows = block(node.body);
      put("#endif");
      return rows;
    }
    if (const auto* directive = node.as<code::TeamDirective>()) {
      openMp(pragmasOf(*directive));
      return node.body.empty() ? std::vector<AstRow>() : branch({code::If{}, node.body}, "");
    }
    if (const auto* declaration = node.as<code::Declare>())
      declare(*declaration);
    else if (const auto* evaluation = node.as<code::Evaluate>())
      statement(evaluation->expr, "");
    else if (const auto* note = node.as<code::Comment>())
      comment(note->text);
    else
      for (const SourceLine& line : node.as<code::Verbatim>()->lines)
        listing_.lines.push_back({(line.fixed || line.text.empty() ? "" : margin()) + line.text});
    return {};
  }

  void declare(const code::Declare& declaration) {
    Line line;
    line << declared(declaration.variable.type, declaration.variable.text);
    if (declaration.alignment > 0)
      line << fmt::format(" __attribute__((aligned({})))", declaration.alignment);
    if (declaration.value)
      line.gap(" =") << Line(
          fragmentsOf(options_.cxx ? options_.cxx->initialiser(declaration) : *declaration.value,
                      options_.spelling));
    put(line << ";");
  }

  AstRow statement(const code::Instance& instance) {
    statement_ = instance.name;
    openMp(pragmasOf(instance));
    const std::size_t first = listing_.lines.size();
    statement(instance.code,
              instance.declares ? declared(instance.code[0].type.unqualified()) + " " : "");
    statement_.clear();
    const bool more = listing_.lines.size() > first + 1;
    return {.text = listing_.lines[first].text.substr(margin().size()) + (more ? " …" : ""),
            .statement = instance.name};
  }

  const Expr& shown(const Expr* expr) const {
    return options_.spelling == Spelling::User ? *expr : expr->meaning();
  }

  /// A statement of a body, with its conditions and blocks on lines of their own.
  void statement(const Expr& whole, const std::string& lead) {
    const Expr& expr = shown(&whole);
    if (expr.kind == Kind::Block) {
      put("{");
      inner(expr);
      put("}");
    } else if (expr.kind == Kind::If) {
      const bool otherwise = expr.operands.size() > 2;
      const bool braces = otherwise || !lead.empty() || expr[1].isStatement();
      put(Line() << lead << "if (" << text(expr[0]) << (braces ? ") {" : ")"));
      inner(expr[1]);
      if (otherwise && shown(&expr[2]).kind == Kind::If)
        return statement(expr[2], "} else ");
      if (otherwise) {
        put("} else {");
        inner(expr[2]);
      }
      if (braces)
        put("}");
    } else if (expr.kind == Kind::Control && !expr.operands.empty() &&
               (expr.pieces.back().empty() || form::is(expr, form::skippable)) &&
               expr.operands.back().kind == Kind::Block) {
      Expr head = expr;
      head.operands.pop_back();
      head.pieces.pop_back();
      put(Line() << lead << text(head) << "{");
      inner(expr.operands.back());
      put("}" + expr.pieces.back());
    } else {
      put(Line() << lead << text(expr) << (expr.isStatement() ? "" : ";"));
    }
  }

  void inner(const Expr& whole) {
    const Expr& expr = shown(&whole);
    ++depth_;
    for (const Expr& part : expr.kind == Kind::Block ? expr.operands : std::vector{expr})
      statement(part, "");
    --depth_;
  }

  /// Whether the block is one C statement that no `else` could be mistaken for a part of.
  static bool standsAlone(const Block& contents, bool inBranch) {
    if (contents.size() != 1)
      return false;
    const Node& node = contents.front();
    if (const auto* instance = node.as<code::Instance>())
      return pragmasOf(*instance).empty() && !instance->declares && !instance->code.isStatement();
    if (const auto* loop = node.as<code::For>())
      return !loop->concurrent() && !loop->single && standsAlone(node.body, inBranch);
    if (const auto* branch = node.as<code::If>())
      return !inBranch && !branch->conditions.empty() && node.otherwise.empty() &&
             standsAlone(node.body, true);
    return node.as<code::Evaluate>() && !node.as<code::Evaluate>()->expr.isStatement();
  }

  Line headerOf(const code::For& head) const {
    Line line;
    if (head.single) {
      if (head.condition.kind != Kind::Integer)
        line << "if (" << text(head.condition) << ")";
      return line;
    }
    const std::string& name = head.variable.text;
    const char sign = head.step < 0 ? '-' : '+';
    line << "for (" << declared(head.variable.type, name) << " = " << text(head.start);
    line.gap(";") << text(head.condition);
    if (head.stride)
      line.gap(";") << fmt::format("{} {}= ", name, sign) << text(*head.stride) << ")";
    else
      line.gap(";") << (std::abs(head.step) == 1
                            ? name + sign + sign
                            : fmt::format("{} {}= {}", name, sign, std::abs(head.step)))
                    << ")";
    return line;
  }

  std::vector<AstRow> loop(const Node& node) {
    const code::For& head = *node.as<code::For>();
    const int outer = std::exchange(loop_, head.number < 0 ? loop_ : head.number);
    openMp(pragmasOf(options_.cxx ? options_.cxx->spelt(head) : head));
    Line line = headerOf(head);
    AstRow row{.text = line.text(), .loop = head.origin ? toString(*head.origin) : ""};
    const bool braces = head.single || !standsAlone(node.body, false);
    const std::size_t first = listing_.lines.size();
    put(line << (row.text.empty() ? "{" : braces ? " {" : ""));
    if (head.single &&
        std::ranges::count(code::freeVariables(node.body), head.variable.text, &Expr::text) > 0) {
      code::Declare counter{head.variable, head.start};
      counter.variable.type.isConst = true;
      indented({{counter}});
    }
    listing_.lines[first].loop = row.loop;
    listing_.lines[first].lanes = head.lanes;
    row.children = indented(node.body);
    if (braces)
      put("}");
    loop_ = outer;
    return head.number < 0 ? std::vector<AstRow>() : std::vector{row};
  }

  std::vector<AstRow> branch(const Node& node, const std::string& lead) {
    const std::vector<Expr>& conditions = node.as<code::If>()->conditions;
    if (conditions.empty()) {
      put("{");
      std::vector<AstRow> rows = indented(node.body);
      put("}");
      return rows;
    }
    Line all;
    for (Expr condition : conditions) {
      if (!all.text().empty())
        all.listGap(" &&");
      const Expr& top = condition.bare();
      condition.parenthesized =
          conditions.size() > 1 &&
          (top.is(Operator::Or) || top.kind == Kind::Select || top.is(Operator::Comma));
      all << text(condition);
    }
    AstRow row{.text = "if (" + all.text() + ")"};
    const Block& others = node.otherwise;
    const bool braces = !lead.empty() || !others.empty() || !standsAlone(node.body, true);
    put(Line() << lead << "if (" << all << (braces ? ") {" : ")"));
    row.children = indented(node.body);
    if (!others.empty())
      row.children.push_back(otherwise(others));
    else if (braces)
      put("}");
    return {row};
  }

  AstRow otherwise(const Block& contents) {
    const int first = static_cast<int>(listing_.lines.size());
    AstRow row{.text = "else"};
    if (const auto* next = contents.front().as<code::If>();
        contents.size() == 1 && next && !next->conditions.empty()) {
      row = branch(contents.front(), "} else ").front();
      row.text.insert(0, "else ");
    } else {
      put("} else {");
      row.children = indented(contents);
      put("}");
    }
    row.firstLine = first;
    row.lastLine = static_cast<int>(listing_.lines.size()) - 1;
    return row;
  }

  const PrintOptions& options_;
  Listing listing_;
  int depth_ = 0;
  int loop_ = -1;
  std::string statement_;
};

} // namespace

std::string Listing::text() const {
  std::string all;
  for (const CodeLine& line : lines)
    all += line.text + "\n";
  return all;
}

void Listing::add(const std::string& text) {
  for (const std::string& line : linesOf(text))
    lines.push_back({line});
}

void Listing::add(const Listing& more) {
  lines.insert(lines.end(), more.lines.begin(), more.lines.end());
}

Listing printC(const Block& block, const PrintOptions& options) {
  return Printer(options).print(block);
}

Listing printC(const code::Function& function, const PrintOptions& options) {
  if (!options.cxx)
    return Printer(options).print(function, true);
  Listing listing = Printer(options).print(options.cxx->enter(function), true);
  options.cxx->leave();
  return listing;
}

Listing printPrototype(const code::Function& function, const PrintOptions& options) {
  return Printer(options).print(function, false);
}

} // namespace espalier
