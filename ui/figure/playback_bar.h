#pragma once

#include "ui/document/playback.h"

#include <QWidget>

namespace espalier::ui {

/// Play, a scrubber, and what runs at the moment.
QWidget* playbackBar(Playback& playback, const QString& name);

} // namespace espalier::ui
