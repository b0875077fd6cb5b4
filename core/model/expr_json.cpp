#include "core/model/expr_json.h"

#include "core/model/json_fields.h"

namespace espalier {
namespace {

using nlohmann::json;

template <typename Object, typename Visit>
void typeFields(Object& type, Visit visit) {
  static const Type blank;
  visit("kind", type.kind, blank.kind);
  visit("bits", type.bits, blank.bits);
  visit("name", type.name, blank.name);
  visit("const", type.isConst, blank.isConst);
  visit("restrict", type.isRestrict, blank.isRestrict);
  visit("inner", type.inner, blank.inner);
  visit("extent", type.extent, blank.extent);
}

template <typename Object, typename Visit>
void exprFields(Object& expr, Visit visit) {
  static const Expr blank;
  visit("kind", expr.kind, blank.kind);
  visit("type", expr.type, blank.type);
  visit("op", expr.op, blank.op);
  visit("operands", expr.operands, blank.operands);
  visit("value", expr.value, blank.value);
  visit("text", expr.text, blank.text);
  visit("pieces", expr.pieces, blank.pieces);
  visit("reference", expr.reference, blank.reference);
  visit("parenthesized", expr.parenthesized, blank.parenthesized);
  visit("hidden", expr.hidden, blank.hidden);
}

auto writerTo(json& out) {
  out = json::object();
  return [&out](const char* key, const auto& field, const auto& blank) {
    if (field != blank)
      out[key] = field;
  };
}

auto readerOf(const json& in) {
  return [&in](const char* key, auto& field, const auto&) {
    if (const auto found = in.find(key); found != in.end())
      found->get_to(field);
  };
}

} // namespace

void to_json(json& json, const Type& type) {
  if (Type::named(type.name) == type)
    json = type.name;
  else
    typeFields(type, writerTo(json));
}

void from_json(const json& json, Type& type) {
  if (json.is_string())
    type = Type::named(json).value_or(Type());
  else
    typeFields(type, readerOf(json));
}

void to_json(json& json, const Expr& expr) {
  exprFields(expr, writerTo(json));
}

void from_json(const json& json, Expr& expr) {
  exprFields(expr, readerOf(json));
}

} // namespace espalier
