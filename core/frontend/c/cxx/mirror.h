#pragma once

#include "core/frontend/c/cxx/nodes.h"

#include <clang/AST/DeclCXX.h>

#include <map>
#include <set>

namespace espalier::c {

/// The classes of the standard library that the translation knows, and what they are in C.
enum class Library {
  None,
  Sequence, ///< vector, span, string or string_view: a struct of a pointer to the elements, and
            ///< their number.
  Owner,    ///< unique_ptr or shared_ptr: a struct of a pointer.
  Array,    ///< An array.
  Complex,  ///< A _Complex number.
};

Library libraryClassOf(QualType type);

/// Fields that the user never wrote have names that start so. Names of arrays leave them out.
inline constexpr std::string_view madeUp = "espalier_";
inline constexpr const char* itemsField = "espalier_items";
inline constexpr const char* sizeField = "size";

/// The C declarations that stand for those of C++. Each is made when it is first asked for.
class Mirror {
public:
  Mirror(ASTContext& context, Preprocessor& preprocessor)
      : context(context), preprocessor(preprocessor) {}

  ASTContext& context;
  Preprocessor& preprocessor;

  /// A function whose body is still to be translated.
  struct Pending {
    const FunctionDecl* original;
    FunctionDecl* function;
  };
  std::vector<Pending> pending;
  /// What each declaration stands for. That of a base class's field is the class.
  std::map<const Decl*, const NamedDecl*> originals;

  /// A reference is a pointer, an enumeration an integer, and a class a struct with a field for
  /// each base.
  QualType type(QualType original);
  /// The field of an object's struct that stands for a field or a direct base. Null if the class is
  /// one of the system's, whose insides are not read.
  FieldDecl* field(const Expr* object, const NamedDecl* original) const;
  static FieldDecl* field(const Expr* object, StringRef name);
  /// The N of a struct that stands for a `std::span<T, N>`, whose objects store no size.
  std::optional<uint64_t> fixedExtent(QualType translated) const;

  /// For a variable that is no local of the function being read, or an enumerator.
  VarDecl* outer(const ValueDecl* original);
  /// A member function takes `this` first. The references to const at the positions `copied` are
  /// passed as values, and with `copiedObject` among those, so is the object itself.
  FunctionDecl* function(const FunctionDecl* original, const std::set<unsigned>& copied = {});

  static constexpr unsigned copiedObject = UINT_MAX;

  VarDecl* variable(DeclContext* owner, const std::string& name, QualType type,
                    SourceLocation place, StorageClass storage = SC_None) const;

private:
  QualType record(const CXXRecordDecl* original);
  void addField(RecordDecl* record, const std::string& name, QualType type,
                const NamedDecl* original = nullptr);
  /// With its namespaces and classes before it, and unlike any other that was made.
  std::string freshName(const NamedDecl* original);

  std::map<const Decl*, RecordDecl*> records_;
  std::map<const Decl*, VarDecl*> outers_;
  std::map<std::pair<const Decl*, std::set<unsigned>>, FunctionDecl*> functions_;
  std::set<std::string> names_;
};

/// The outermost function or class that the text of a declaration is part of.
const Decl* outermostAround(const Decl* declared);

} // namespace espalier::c
