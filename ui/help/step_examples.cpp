#include "ui/help/step_examples.h"

#include "core/model/check.h"
#include "core/search/step_table.h"
#include "ui/code/difference.h"
#include "ui/common/text.h"

#include <QFile>
#include <yaml-cpp/yaml.h>

namespace espalier::ui {
namespace {

struct StepGroup {
  QString title;
  QString text;
};

struct ExampleFile {
  std::map<std::string, StepGroup> groups;
  std::map<std::string, StepExample> examples;
};

QString yamlText(const YAML::Node& map, const char* key, const QString& fallback = {}) {
  return map[key] ? qs(map[key].Scalar()).trimmed() : fallback;
}

ExampleFile readExampleFile() {
  QFile resource(":/steps.yaml");
  ensure(resource.open(QIODevice::ReadOnly), "the examples of steps are built in");
  const YAML::Node root = YAML::Load(resource.readAll().toStdString());
  ExampleFile file;
  for (const auto& group : root["groups"])
    file.groups[group.first.Scalar()] = {yamlText(group.second, "title"),
                                         yamlText(group.second, "text")};
  for (const auto& entry : root["steps"]) {
    const auto field = [&](const char* key, const QString& fallback = {}) {
      return yamlText(entry.second, key, fallback);
    };
    file.examples[entry.first.Scalar()] = {.use = field("use"),
                                           .kernel = field("kernel"),
                                           .options =
                                               field("options").split(' ', Qt::SkipEmptyParts),
                                           .first = field("first"),
                                           .step = field("step"),
                                           .view = field("view", "code"),
                                           .before = field("before", field("kernel")),
                                           .after = field("after"),
                                           .halide = field("halide"),
                                           .tvm = field("tvm"),
                                           .pluto = field("pluto")};
  }
  return file;
}

const ExampleFile& exampleFile() {
  static const ExampleFile file = readExampleFile();
  return file;
}

/// The lines that the step made are bold.
QString exampleHtml(const StepExample& example) {
  QStringList after;
  for (const DifferenceLine& line :
       difference(example.before.split('\n'), example.after.split('\n')))
    if (line.change == DifferenceLine::Change::Added)
      after << "<b>" + line.text.toHtmlEscaped() + "</b>";
    else if (line.change == DifferenceLine::Change::Kept)
      after << line.text.toHtmlEscaped();
  const QString part = "<p style='margin:8px 0 2px'>%1</p><pre style='margin:0 0 0 12px'>%2</pre>";
  return part.arg("<i>An example, before</i>", example.before.toHtmlEscaped()) +
         part.arg("<i>and after</i> <tt>" + example.step.toHtmlEscaped() + "</tt>",
                  after.join('\n'));
}

/// "Halide: `tile`. Pluto: `--tile`. TVM has no such step."
QString namesElsewhere(const StepExample& example) {
  QStringList sentences, without;
  for (const auto& [tool, name] :
       {std::pair("Halide", example.halide), std::pair("TVM", example.tvm),
        std::pair("Pluto", example.pluto)})
    if (name.isEmpty())
      without << tool;
    else
      sentences << QString("%1: %2.").arg(tool, name);
  if (without.size() == 3)
    sentences << "Halide, TVM and Pluto have no such step.";
  else if (!without.isEmpty())
    sentences << without.join(" and ") + (without.size() == 1 ? " has" : " have") +
                     " no such step.";
  return sentences.join(' ');
}

QString stepSection(const StepSignature& step) {
  const StepExample& example = exampleOf(step);
  const QString fence = example.view == "code" ? "```c\n" : "```text\n";
  const QString before =
      example.first.isEmpty() ? "Before:" : "Before, with `" + example.first + "` taken:";
  return QStringList{"### " + qs(step.verb),
                     '`' + qs(step.usage()) + '`',
                     qs(step.help).replace('*', "\\*") + ' ' + example.use,
                     before,
                     fence + example.before + "\n```",
                     "After `" + example.step + "`:",
                     fence + example.after + "\n```",
                     namesElsewhere(example)}
      .join("\n\n");
}

} // namespace

const StepExample& exampleOf(const StepSignature& step) {
  const auto found = exampleFile().examples.find(step.verb);
  ensure(found != exampleFile().examples.end(), "each step has an example in resources/steps.yaml");
  return found->second;
}

QString stepTip(const StepSignature& step, const QString& status) {
  // The anchor tells F1 where to open the manual.
  return plainTip((status + '\n' + capitalised(qs(step.help))).trimmed()) +
         exampleHtml(exampleOf(step)) + "<a name='steps.md#" + qs(step.verb) + "'></a>";
}

QString stepReference() {
  QStringList overview{"| group | steps |", "| --- | --- |"}, parts;
  std::string group;
  for (const StepSignature* step : stepTable()) {
    const QString link = QString("[%1](#%1)").arg(qs(step->verb));
    if (std::exchange(group, step->group) != step->group) {
      const StepGroup& heading = exampleFile().groups.at(group);
      overview << "| " + heading.title + " | " + link + " |";
      parts << "## " + heading.title << heading.text;
    } else {
      overview.back().insert(overview.back().size() - 2, ", " + link);
    }
    parts << stepSection(*step);
  }
  return overview.join('\n') + "\n\n" + parts.join("\n\n") + '\n';
}

} // namespace espalier::ui
