#include "ui/regions/regions_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QTextBrowser>

namespace espalier::ui {
namespace {

QString escaped(const std::string& text) {
  return capitalised(qs(text)).toHtmlEscaped();
}

QString link(const QString& kind, int number, const QString& text) {
  return QString("<a href='%1:%2'>%3</a>").arg(kind).arg(number).arg(text);
}

QString entry(const QString& sign, const QColor& colour, const QString& first,
              const QString& second) {
  QString html =
      "<tr><td width=20 style='color:" + colour.name() + "'>" + sign + "</td><td>" + first;
  if (!second.isEmpty())
    html += "<br><span style='color:" + theme().muted.name() + "'>" + second + "</span>";
  return html + "</td></tr>";
}

} // namespace

RegionsPane::RegionsPane(Desk& desk)
    : Pane("regions", "Regions"), desk_(desk), view_(new QTextBrowser),
      viaIr_(toolButton("Through IR",
                        "Compile to LLVM IR and read that. It takes C++ and loops that "
                        "walk pointers, but cannot export your source.")) {
  view_->setAccessibleName("Regions and loops left out");
  view_->setOpenLinks(false);
  viaIr_->setCheckable(true);
  addTool(viaIr_);
  setBody(column({view_}, 4));
  connect(viaIr_, &QToolButton::clicked, &desk.loader, &Loader::setViaIr);
  connect(view_, &QTextBrowser::anchorClicked, this, &RegionsPane::follow);
  connect(&desk.loader, &Loader::attempted, this, &RegionsPane::invalidate);
  connect(&desk.document, &Document::historyChanged, this, &RegionsPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void RegionsPane::refresh() {
  const Input* input = desk_.document.input();
  if (!input)
    return;
  viaIr_->setVisible(desk_.loader.canUseIr());
  viaIr_->setChecked(desk_.loader.opening().request.viaIr);

  std::multimap<int, std::pair<std::string, QString>> entries; // By line: function and entry.
  for (size_t index = 0; index < input->file.regions.size(); ++index) {
    const RegionDescription& region = input->file.regions[index];
    entries.insert({region.lines.first, {region.function, regionEntry(index)}});
  }
  const std::vector<RejectedLoop>& rejected = desk_.loader.findings().rejected;
  for (const RejectedLoop& loop : rejected) {
    const QString place = link("line", loop.line, "Line " + QString::number(loop.line));
    entries.insert(
        {loop.line,
         {loop.function,
          entry("⚠", theme().caution, place + " is left out: " + qs(loop.reason).toHtmlEscaped(),
                escaped(loop.advice))}});
  }

  QString html = "<table cellspacing=0 cellpadding=2>";
  const std::string* function = nullptr;
  for (const auto& [line, item] : entries) {
    if (!item.first.empty() && (!function || *function != item.first))
      html += "<tr><td colspan=2><b>" + qs(item.first).toHtmlEscaped() + "</b></td></tr>";
    function = &item.first;
    html += item.second;
  }
  html += "</table>";
  if (entries.empty())
    html = "<p>No loops were found. Write a <tt>for</tt> loop in the Source pane.</p>";
  if (!rejected.empty() && desk_.loader.canUseIr() && !viaIr_->isChecked())
    html +=
        "<p>" + link("ir", 1, "Load through LLVM IR") + ", which accepts some of these loops.</p>";
  view_->setHtml(html);
}

QString RegionsPane::regionEntry(int index) const {
  const Workspace& workspace = desk_.document.workspace();
  const RegionDescription& region = workspace.input->file.regions[index];
  const QString place = region.lines.first > 0
                            ? QString("Lines %1–%2").arg(region.lines.first).arg(region.lines.last)
                            : "Region " + QString::number(index);
  const bool open = index == workspace.region;
  QString text = (open ? "<b>" + place + "</b> (open)" : link("region", index, place)) + ": " +
                 counted(region.loops, "loop") + ", " +
                 counted(region.statements.size(), "statement");
  if (const auto found = workspace.histories.find(index); found != workspace.histories.end())
    if (found->second.canUndo())
      text += "; " + counted(found->second.steps().size(), "step") + " taken";
  return entry(open ? "●" : "○", theme().accent, text, escaped(region.note));
}

void RegionsPane::follow(const QUrl& link) {
  const int number = link.path().toInt();
  if (link.scheme() == "region")
    desk_.document.chooseRegion(number);
  else if (link.scheme() == "line")
    Q_EMIT desk_.selection.lineWanted(number - 1);
  else if (link.scheme() == "ir")
    desk_.loader.setViaIr(true);
}

} // namespace espalier::ui
