#include "core/export/report.h"

#include <fmt/format.h>

namespace espalier {
namespace {

constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1f242b; background: #fff; max-width: 78rem; margin: 2rem auto; padding: 0 1.5rem }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin-top: 2.2rem; border-bottom: 1px solid #d9dde3 }
table { border-collapse: collapse } th, td { text-align: left; vertical-align: top; padding: .3rem 1.4rem .3rem 0 }
td code { white-space: nowrap }
pre { background: #f6f7f9; padding: .8rem; border-radius: 6px; overflow-x: auto; margin: 0; font-size: 13px }
.row { display: flex; flex-wrap: wrap; gap: 1.5rem } figure { flex: 1 1 26rem; min-width: 0; margin: 0 }
figcaption, th, small { color: #646c78 } svg { max-width: 100%; height: auto }
.legal { color: #14753f } .illegal, .warning { color: #c62828 } .unknown { color: #9a6200 }
.warning { border: 2px solid; border-radius: 6px; padding: .6rem 1rem }
)";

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
  for (const Report::State& state : report.states)
    if (state.verdict)
      rows += element("tr",
                      element("td", text("code", state.step)) +
                          text("td", toString(state.verdict->kind), toString(state.verdict->kind)) +
                          text("td", state.verdict->reason));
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

std::string figure(const std::string& caption, const std::string& markup) {
  return element("figure", text("figcaption", caption) + markup);
}

} // namespace

std::string exportReport(const Report& report) {
  std::string body;
  if (!report.warning.empty())
    body += text("p", report.warning, "warning");
  body += text("h1", report.title) + text("h2", "Steps") + stepsOf(report);
  std::string assumptions;
  for (const std::string& assumption : report.assumptions)
    assumptions += text("li", assumption);
  if (!assumptions.empty())
    body += text("p", "The verdicts assume:") + element("ul", assumptions);
  body += text("h2", "Timings") + timingsOf(report);

  std::string code;
  for (const Report::Code& listing : report.code)
    code += figure(listing.caption, text("pre", listing.text));
  body += text("h2", "Code") + element("div", code, "row");
  for (const auto& [heading, figures] : report.figures) {
    std::string row;
    for (const Report::Figure& drawn : figures)
      row += figure(drawn.caption, toSvg(drawn.scene));
    body += text("h2", heading) + element("div", row, "row");
  }
  return "<!DOCTYPE html>\n<html lang=\"en\">\n" +
         element("head", "<meta charset=\"utf-8\"/>\n<meta name=\"viewport\" "
                         "content=\"width=device-width\"/>\n" +
                             text("title", report.title) + element("style", style)) +
         element("body", body) + "</html>\n";
}

} // namespace espalier
