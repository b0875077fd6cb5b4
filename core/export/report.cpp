#include "core/export/report.h"

#include "core/export/page_data.h"
#include "core/model/check.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFile>
#include <fmt/format.h>

namespace espalier {
namespace {

/// A figure whose SVG is longer goes into the packed data, and the script puts it in its place.
constexpr std::size_t mostBytesInPlace = 100'000;

std::string pageResource(const QString& name) {
  QFile file(":/page/" + name);
  const bool opened = file.open(QIODevice::ReadOnly);
  ensure(opened, "the files of the page are built in");
  return file.readAll().toStdString();
}

std::string pageScript() {
  std::string script = "\n\"use strict\";\n";
  for (const QString& name : QDir(":/page").entryList({"*.js"}, QDir::Files, QDir::Name))
    script += pageResource(name);
  return script;
}

/// Replaces each {{name}} of the template. What is put in is not searched again.
std::string filledTemplate(const std::map<std::string, std::string>& values) {
  const std::string form = pageResource("page.html");
  std::string page;
  std::size_t done = 0;
  for (std::size_t open = 0; (open = form.find("{{", done)) != std::string::npos;) {
    const std::size_t close = form.find("}}", open);
    page += form.substr(done, open - done) + values.at(form.substr(open + 2, close - open - 2));
    done = close + 2;
  }
  return page + form.substr(done);
}

/// `markup` is not escaped.
std::string element(const std::string& tag, const std::string& markup,
                    const std::string& type = {}) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, type.empty() ? "" : " class=\"" + type + '"',
                     markup);
}

std::string text(const std::string& tag, const std::string& plain, const std::string& type = {}) {
  return element(tag, escapeMarkup(plain), type);
}

std::string table(const std::vector<std::string>& headings, const std::string& rows) {
  std::string head;
  for (const std::string& heading : headings)
    head += text("th", heading);
  return element("table", element("tr", head) + rows);
}

std::string stepsOf(const Report& report) {
  std::string rows;
  for (std::size_t position = 0; const Report::State& state : report.states) {
    if (const std::string heading = report.headingAt(position++); !heading.empty())
      rows += element("tr", fmt::format(R"(<th colspan="3">{}{}</th>)", text("div", heading),
                                        text("small", state.reason)));
    if (state.verdict)
      rows += element("tr",
                      element("td", text("code", state.step)) +
                          text("td", toString(state.verdict->kind), toString(state.verdict->kind)) +
                          text("td", state.verdict->reason));
  }
  return rows.empty() ? text("p", "None: this is the original order.")
                      : table({"Step", "Verdict", ""}, rows);
}

std::string timeOf(const Timing& timing) {
  if (timing.runs == 0)
    return element("td", "");
  return element(
      "td", escapeMarkup(formatSeconds(timing.median)) + "<br>" +
                text("small", formatSeconds(timing.low) + " to " + formatSeconds(timing.high)));
}

std::string timingsOf(const Report& report) {
  std::string rows;
  for (const Report::State& state : report.states)
    for (const Measurement& run : state.measurements) {
      const std::string result = run.transformed.runs > 0 ? describeSpeedup(run) : "";
      rows += element(
          "tr",
          element("td", text("code", state.step.empty() ? "no step" : state.step)) +
              timeOf(run.original) + timeOf(run.transformed) + text("td", result) +
              text("td", run.verified ? "verified" : "not verified: " + run.verification,
                   run.verified ? "legal" : "illegal") +
              element("td", text("small", fmt::format("{}; threads: {}; {}", toString(run.sizes),
                                                      run.threads, run.machine))));
    }
  if (rows.empty())
    return text("p", "Nothing has been measured. A report made from the window, or from a saved "
                     "workspace, lists the runs made there.");
  return table({"After", "Original", "Transformed", "Speed-up", "Results", "Conditions"}, rows);
}

std::string drawnFigure(const Report::Figure& figure, PageData& data) {
  data.addColours(figure.scene);
  std::string drawing = toSvg(figure.scene);
  if (drawing.size() > mostBytesInPlace)
    drawing = fmt::format(R"(<div data-drawing="{}">This large figure needs JavaScript.</div>)",
                          data.addDrawing(figure.scene));
  return fmt::format(R"(<figure class="drawn" style="--width: {:.0f}px">{}{}</figure>)"
                     "\n",
                     figure.scene.width, text("figcaption", figure.caption), drawing);
}

std::string reportBody(const Report& report, PageData& data) {
  std::string body = text("h2", "Steps") + stepsOf(report);
  std::string assumptions;
  for (const std::string& assumption : report.assumptions)
    assumptions += text("li", assumption);
  if (!assumptions.empty())
    body += text("p", "The verdicts assume:") + element("ul", assumptions);
  body += text("h2", "Timings") + timingsOf(report);

  std::string code;
  for (const Report::Code& listing : report.code)
    code += element("figure", text("figcaption", listing.caption) + text("pre", listing.text));
  body += text("h2", "Code") + element("div", code, "row");
  for (const auto& [heading, figures] : report.figures) {
    std::string row;
    for (const Report::Figure& drawn : figures)
      row += drawnFigure(drawn, data);
    body += text("h2", heading) + element("div", row, "row");
  }
  return body;
}

} // namespace

std::string Report::headingAt(std::size_t state) const {
  const State& now = states.at(state);
  if (now.plan.empty() ||
      (state > 0 && states[state - 1].plan == now.plan && states[state - 1].stage == now.stage))
    return {};
  return now.stage.empty() ? now.plan : now.plan + ": " + now.stage;
}

std::string exportReport(const Report& report) {
  PageData data(report);
  const std::string body = reportBody(report, data);
  // The page's policy lets this one script run, and nothing be fetched.
  const std::string script = pageScript();
  const QByteArray digest =
      QCryptographicHash::hash(QByteArray::fromStdString(script), QCryptographicHash::Sha256);
  return filledTemplate(
      {{"title", escapeMarkup(report.title)},
       {"warning", report.warning.empty() ? "" : text("p", report.warning, "warning")},
       {"report", body},
       {"style", pageResource("page.css")},
       {"dark", pageResource("dark.css") + data.darkColours()},
       {"data", data.packed()},
       {"script", script},
       {"digest", "sha256-" + digest.toBase64().toStdString()}});
}

} // namespace espalier
