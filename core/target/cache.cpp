#include "core/target/cache.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <fmt/format.h>

namespace espalier {
namespace {

std::string pathOf(const Executor& executor, const std::string& key) {
  return fmt::format("{}/{}.record", executor.cacheFolder(), digest({key}));
}

} // namespace

std::string digest(const std::vector<std::string>& parts) {
  QCryptographicHash hash(QCryptographicHash::Sha256);
  for (const std::string& part : parts) {
    hash.addData(fmt::format("{}:", part.size()));
    hash.addData(part);
  }
  return hash.result().toHex().left(32).toStdString();
}

// A record's file holds a line with the digest of its key and of the rest, and then the fields.

std::optional<std::vector<std::string>> recall(const Executor& executor, const std::string& key) {
  const std::string text = executor.get(pathOf(executor, key)).value_or("");
  const size_t lineEnd = text.find('\n');
  if (lineEnd == std::string::npos)
    return {};
  const std::string body = text.substr(lineEnd + 1);
  if (text.substr(0, lineEnd) != digest({key, body}))
    return {};
  QByteArrayList fields;
  QDataStream stream(QByteArray::fromStdString(body));
  stream >> fields;
  std::vector<std::string> record;
  for (const QByteArray& field : fields)
    record.push_back(field.toStdString());
  return record;
}

void remember(const Executor& executor, const std::string& key,
              const std::vector<std::string>& record) {
  QByteArrayList fields;
  for (const std::string& field : record)
    fields << QByteArray::fromStdString(field);
  QByteArray bytes;
  QDataStream stream(&bytes, QIODeviceBase::WriteOnly);
  stream << fields;
  const std::string body = bytes.toStdString();
  const ScratchFolder folder(executor);
  executor.put(folder.path(), {{"record", digest({key, body}) + '\n' + body}});
  executor.move(folder.path() + "/record", pathOf(executor, key));
}

} // namespace espalier
