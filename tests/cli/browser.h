#pragma once

// Headless Chromium, driven through its DevTools protocol on a pair of pipes.

#include <QPointF>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QUrl>
#include <nlohmann/json.hpp>

#include <unistd.h>

namespace espalier::test {

class Browser {
public:
  using Json = nlohmann::json;

  /// Empty if it is not on PATH.
  static QString program() {
    const QString found = QStandardPaths::findExecutable("chromium");
    return found.isEmpty() ? QStandardPaths::findExecutable("chromium-browser") : found;
  }

  Browser() {
    // Chromium reads commands from descriptor 3, and answers on 4.
    QStringList arguments = {"-c",
                             R"(exec "$0" "$@" 3<&0 4>&1 </dev/null >&2)",
                             program(),
                             "--headless",
                             "--remote-debugging-pipe",
                             "--disable-gpu",
                             "--disable-quic",
                             "--no-first-run",
                             "--disable-background-networking",
                             "--disable-component-update",
                             "--disable-sync",
                             "--user-data-dir=" + profile_.path()};
    if (geteuid() == 0)
      arguments << "--no-sandbox";
    process_.start("sh", arguments);
    const Json tab = call("Target.createTarget", {{"url", "about:blank"}});
    session_ = call("Target.attachToTarget", {{"targetId", tab["targetId"]}, {"flatten", true}})
                   .at("sessionId");
    for (const char* domain : {"Page", "Runtime", "Log", "Network"})
      call(std::string(domain) + ".enable");
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
    call("Emulation.setDeviceMetricsOverride",
         {{"width", 1366}, {"height", 650}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }

  /// It ends when its input does.
  ~Browser() {
    process_.closeWriteChannel();
    process_.waitForFinished();
  }

  /// Script errors, what the browser refused to do, and requests for anything but the page.
  const QStringList& complaints() const { return complaints_; }

  /// Throws if Chromium refuses the command, or does not answer.
  Json call(const std::string& method, const Json& parameters = Json::object()) {
    Json command = {{"id", ++lastId_}, {"method", method}, {"params", parameters}};
    if (!session_.empty())
      command["sessionId"] = session_;
    process_.write(QByteArray::fromStdString(command.dump()) + '\0');
    Json message;
    while ((message = receive()).value("id", 0) != lastId_) {
    }
    if (message.contains("error"))
      throw std::runtime_error(method + ": " + message["error"].dump());
    return message["result"];
  }

  void open(const QString& path) {
    url_ = QUrl::fromLocalFile(path).toEncoded().toStdString();
    loaded_ = false;
    call("Page.navigate", {{"url", url_}});
    while (!loaded_)
      receive();
  }

  /// The expression's value as a string. In it, $ and $$ find one element and all.
  QString value(const QString& expression) {
    const Json answer =
        call("Runtime.evaluate", {{"expression", ("String(" + expression + ")").toStdString()},
                                  {"includeCommandLineAPI", true}});
    return QString::fromStdString(answer.contains("exceptionDetails")
                                      ? answer.dump()
                                      : answer["result"]["value"].get<std::string>());
  }

  /// What the user sees of the element, with single spaces.
  QString text(const QString& selector) {
    return value("$('" + selector + "').innerText").simplified();
  }

  int count(const QString& selector) { return value("$$('" + selector + "').length").toInt(); }

  /// `across` goes from 0 at the element's left edge to 1 at its right.
  void hover(const QString& selector, double across = 0.5) {
    const QStringList box =
        value("Object.values($('" + selector + "').getBoundingClientRect().toJSON())").split(',');
    pointer_ = {box.value(0).toDouble() + across * box.value(2).toDouble(),
                box.value(1).toDouble() + box.value(3).toDouble() / 2};
    mouse("mouseMoved", "none");
  }

  void click(const QString& selector, double across = 0.5) {
    hover(selector, across);
    mouse("mousePressed", "left");
    mouse("mouseReleased", "left");
  }

  /// Each is a KeyboardEvent's `key`.
  void press(std::initializer_list<std::string> keys) {
    static const std::map<std::string, int> codes = {
        {"Tab", 9}, {"Enter", 13}, {" ", 32}, {"End", 35}, {"Home", 36}, {"ArrowRight", 39}};
    for (const std::string& key : keys)
      for (const char* type : {"keyDown", "keyUp"})
        call("Input.dispatchKeyEvent",
             {{"type", type},
              {"key", key},
              {"text", key == "Enter" ? "\r" : key.substr(0, key.size() == 1 ? 1 : 0)},
              {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}});
  }

  /// `medium` is "screen" or "print", and `scheme` "light" or "dark". Nothing glides.
  void emulate(const std::string& medium, const std::string& scheme) {
    call("Emulation.setEmulatedMedia",
         {{"media", medium},
          {"features",
           {{{"name", "prefers-color-scheme"}, {"value", scheme}},
            {{"name", "prefers-reduced-motion"}, {"value", "reduce"}}}}});
  }

private:
  void mouse(const char* type, const char* button) {
    call("Input.dispatchMouseEvent", {{"type", type},
                                      {"x", pointer_.x()},
                                      {"y", pointer_.y()},
                                      {"button", button},
                                      {"clickCount", 1}});
  }

  Json receive() {
    constexpr int patienceMs = 120'000;
    while (!unread_.contains('\0')) {
      if (process_.bytesAvailable() == 0 && !process_.waitForReadyRead(patienceMs))
        throw std::runtime_error("Chromium does not answer: " +
                                 process_.readAllStandardError().toStdString());
      unread_ += process_.readAllStandardOutput();
    }
    const qsizetype end = unread_.indexOf('\0');
    Json message = Json::parse(unread_.left(end).toStdString());
    unread_.remove(0, end + 1);
    const std::string event = message.value("method", "");
    loaded_ = loaded_ || event == "Page.loadEventFired";
    if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded" ||
        (event == "Network.requestWillBeSent" && message["params"]["request"]["url"] != url_))
      complaints_ << QString::fromStdString(message.dump());
    return message;
  }

  QTemporaryDir profile_;
  QProcess process_;
  QByteArray unread_;
  std::string session_;
  std::string url_;
  int lastId_ = 0;
  bool loaded_ = false;
  QPointF pointer_;
  QStringList complaints_;
};

} // namespace espalier::test
