#include "core/frontend/c/loop_list.h"

#include "core/frontend/c/compilation.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

namespace espalier::c {
namespace {

using namespace clang;

class Lister {
public:
  explicit Lister(const SourceManager& sources) : sources_(sources) {}

  void visit(const Decl* declaration) {
    if (!declaration || sources_.isInSystemHeader(declaration->getLocation()))
      return;
    if (const auto* generic = dyn_cast<TemplateDecl>(declaration))
      visit(generic->getTemplatedDecl());
    else if (const auto* befriended = dyn_cast<FriendDecl>(declaration))
      visit(befriended->getFriendDecl());
    else if (const auto* function = dyn_cast<FunctionDecl>(declaration))
      visit(function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr, *function);
    else if (const auto* scope = dyn_cast<DeclContext>(declaration))
      for (const Decl* member : scope->decls())
        visit(member);
  }

  std::vector<ListedLoop> loops;

private:
  void visit(const Stmt* node, const FunctionDecl& function) {
    if (!node)
      return;
    // Macros wrap their statements in `do ... while (0)`, which is no loop.
    const auto* repeated = dyn_cast<DoStmt>(node);
    if (isa<ForStmt, WhileStmt, CXXForRangeStmt>(node) ||
        (repeated && !node->getBeginLoc().isMacroID())) {
      const CharSourceRange range = sources_.getExpansionRange(node->getSourceRange());
      loops.push_back({sources_.getFilename(range.getBegin()).str(),
                       function.getQualifiedNameAsString(),
                       {static_cast<int>(sources_.getExpansionLineNumber(range.getBegin())),
                        static_cast<int>(sources_.getExpansionLineNumber(range.getEnd()))}});
    }
    if (const auto* outlined = dyn_cast<CapturedStmt>(node))
      visit(outlined->getCapturedStmt(), function);
    for (const Stmt* child : node->children())
      visit(child, function);
  }

  const SourceManager& sources_;
};

} // namespace

std::vector<ListedLoop> listLoops(const SourceFile& source) {
  Compilation compilation = Compilation::forSyntax(source);
  compilation.run();
  Lister lister(compilation.context().getSourceManager());
  lister.visit(compilation.context().getTranslationUnitDecl());
  return lister.loops;
}

} // namespace espalier::c
