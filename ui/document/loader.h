#pragma once

#include "core/lesson/lessons.h"
#include "ui/document/document.h"
#include "ui/document/stepper.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace espalier::ui {

/// A file or workspace to open, and what to do with it.
struct Opening {
  LoadRequest request;
  std::optional<std::string> function;
  std::optional<int> region;
  Steps steps;
  Sizes sizes;
  int threads = 0;
  bool force = false;   ///< Take the steps whatever their verdicts.
  bool scratch = false; ///< A sample or lesson: not a recent file, and closed without a question.
  std::shared_ptr<const Lesson> lesson;
};

Opening openingOf(const Lesson& lesson);

/// Reads files into the document, and again when their text or flags change. After a failure the
/// open work stays as it was.
class Loader : public QObject {
  Q_OBJECT
public:
  Loader(Lanes& lanes, Document& document, Notices& notices, Stepper& stepper);

  void open(const Opening& opening);
  void close();

  /// Has text that is still being typed handed in, so that the document is whole.
  void collectText() { Q_EMIT textWanted(); }

  /// These read the open file again, and carry all work over.
  void setText(const std::string& text);
  void setFlags(const std::vector<std::string>& flags);
  void setViaIr(bool viaIr);
  void reloadFromDisk();
  /// Writes text() to the file that it came from. If that has changed meanwhile, it asks first.
  /// Returns whether it was written.
  bool saveSource(bool overwriteChanges = false);

  /// How the open file was last asked for.
  const Opening& opening() const { return opening_; }
  /// Its text as last edited or read, whether or not that loaded.
  const std::string& text() const;
  /// What the readers said about that text.
  const FileDescription& findings() const { return findings_; }
  /// Whether text() is not the text of the document's input.
  bool outOfStep() const { return document_.workspace().draft.has_value(); }
  bool canUseIr() const;
  /// Whether text() stands for a whole file of the user's, unlike a sample or an excerpt.
  bool hasOwnFile() const { return onDisk_.has_value(); }
  /// Whether it has edits that this file lacks.
  bool sourceEdited() const { return onDisk_ && *onDisk_ != text(); }

Q_SIGNALS:
  /// A pane asks for the file to be closed, as File > Close does.
  void closeWanted();
  /// Likewise for File > Save Source As.
  void saveAsWanted();
  void sourceSaved(const QString& path);
  void textWanted();
  /// The open work is about to be closed, or replaced by another file.
  void leaving();
  void opened();
  /// text() or findings() changed.
  void attempted();

private:
  struct Reading;
  static Reading read(const LoadRequest& request, const std::function<void(Reading&)>& arrange,
                      const Cancel& cancel);

  void adopt(const Opening& opening, const Reading& reading);
  void refuse(const Opening& opening, const Reading& reading);
  void reload();
  void reloaded(const Reading& reading);
  void follow(const std::shared_ptr<const Input>& input);
  void followed(const Reloaded& reloaded);
  void showOpened(const Reading& reading);
  void leave();
  void showProblem(const Reading& reading);
  /// If the compiler missed a header: lets the user choose its folder, and passes on the flag.
  void offerHeader(Notice& notice, const Input& input,
                   const std::function<void(const std::string& flag)>& found);
  void watch();
  void changedOnDisk();

  Document& document_;
  Notices& notices_;
  Stepper& stepper_;
  Job job_;
  Job reloading_; ///< Apart, so that a late change to the old file cannot cancel an opening.
  Opening opening_;
  FileDescription findings_;
  std::optional<std::string> onDisk_; ///< The user's file as it was last read or written.
  /// A newer reading, which waits for steps that are being judged on the present one.
  std::shared_ptr<const Input> waiting_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

} // namespace espalier::ui
