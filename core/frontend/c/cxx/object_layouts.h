#pragma once

// Where the fields of the translation's structs lie in the objects of C++ that they stand for.

#include "core/frontend/c/cxx/translation.h"

namespace espalier::c {

/// Collects the tables of measure/runtime/staging.h.
class ObjectLayouts {
public:
  /// Pointers are followed only through the fields among `used`.
  ObjectLayouts(const Unit& unit, const std::set<const Decl*>& used) : unit_(unit), used_(used) {}

  /// Adds the layout of what a run holds for the variable: its value, or a pointer if it is an
  /// array.
  void addVariable(const VarDecl* translated, const ValueDecl* original);
  /// Adds a variable that is a pointer to objects of the type.
  void addPointer(QualType translated, QualType original);
  /// The definition of `espalier_staging`.
  std::string definition() const;

private:
  struct Part {
    const char* kind;
    long from = 0;
    long to = 0;
    long count = 0;
    int layout = -1;
  };
  struct Layout {
    long fromSize = 0;
    long toSize = 0;
    std::vector<Part> parts;
  };

  /// -1 if the struct can serve as the object.
  int layoutOf(QualType translated, QualType original);
  Part partFor(QualType translated, QualType original, long from, long to);
  std::vector<Part> partsOfClass(const RecordDecl* translated, const CXXRecordDecl* original);
  std::vector<Part> partsOfContainer(const RecordDecl* translated, QualType original);
  int add(Layout layout);
  long sizeOf(QualType type) const;

  const Unit& unit_;
  const std::set<const Decl*>& used_;
  std::vector<Layout> layouts_;
  std::map<std::pair<const clang::Type*, const clang::Type*>, int> known_;
  std::vector<int> variables_;
};

} // namespace espalier::c
