#include "core/model/json_bytes.h"

#include <nlohmann/json.hpp>

namespace espalier {
namespace {

std::string widen(const std::string& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80)
      text += static_cast<char>(0xC0 | (byte >> 6));
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

std::string narrow(const std::string& text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6) | (text[++at] & 0x3F));
  }
  return bytes;
}

void convertStrings(nlohmann::json& value, std::string (*convert)(const std::string&)) {
  if (value.is_string())
    value = convert(value.get_ref<const std::string&>());
  else if (value.is_structured())
    for (nlohmann::json& child : value)
      convertStrings(child, convert);
}

} // namespace

std::string dumpBytes(nlohmann::json value) {
  convertStrings(value, widen);
  return value.dump();
}

nlohmann::json parseBytes(std::string_view text) {
  nlohmann::json value = nlohmann::json::parse(text);
  convertStrings(value, narrow);
  return value;
}

} // namespace espalier
