#pragma once

#include "ui/document/document.h"
#include "ui/document/loader.h"
#include "ui/document/notices.h"
#include "ui/document/playback.h"
#include "ui/document/preview.h"
#include "ui/document/runner.h"
#include "ui/document/selection.h"
#include "ui/document/snapshots.h"
#include "ui/document/stepper.h"
#include "ui/document/sweeper.h"
#include "ui/document/tuner.h"

namespace espalier::ui {

/// All that the panes of one window share. They know this, and not each other.
struct Desk {
  Lanes lanes;
  Notices notices;
  Document document{lanes};
  Stepper stepper{lanes, document, notices};
  Runner runner{lanes, document, stepper};
  Sweeper sweeper{lanes, document, stepper, runner};
  Tuner tuner{lanes, document, stepper, runner};
  Snapshots snapshots{lanes, document};
  Selection selection{snapshots};
  Preview preview{lanes, document, notices};
  Playback playback{lanes, document, stepper};
  Loader loader{lanes, document, notices, stepper};
};

} // namespace espalier::ui
