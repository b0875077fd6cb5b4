#pragma once

#include <QString>

namespace espalier::test {

/// A file of the repository, such as "samples/matmul.c".
QString sourcePath(const QString& relative);

/// A file of the public test data beside the repository. Tests skip where it does not exist.
QString sharedPath(const QString& relative);

/// A program of this build, such as "espalier".
QString programPath(const QString& name);

} // namespace espalier::test
