#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <optional>

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json(nullptr);
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.template get<T>());
  }
};

template <typename T>
struct nlohmann::adl_serializer<std::shared_ptr<const T>> {
  static void to_json(json& out, const std::shared_ptr<const T>& value) {
    out = value ? json(*value) : json(nullptr);
  }
  static void from_json(const json& in, std::shared_ptr<const T>& value) {
    value = in.is_null() ? nullptr : std::make_shared<const T>(in.template get<T>());
  }
};

#define ESPALIER_JSON_WRITE(field) json[#field] = object.field;
#define ESPALIER_JSON_READ(field)                                                                  \
  if (const auto found = json.find(#field); found != json.end())                                   \
    found->get_to(object.field);

/// Defines the JSON form of a struct as an object of these fields. A missing key keeps its default.
// NOLINTBEGIN(bugprone-macro-parentheses): Type names a type
#define ESPALIER_JSON_FIELDS(Type, ...)                                                            \
  void to_json(nlohmann::json& json, const Type& object) {                                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(ESPALIER_JSON_WRITE, __VA_ARGS__))                    \
  }                                                                                                \
  void from_json(const nlohmann::json& json, Type& object) {                                       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(ESPALIER_JSON_READ, __VA_ARGS__))                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
