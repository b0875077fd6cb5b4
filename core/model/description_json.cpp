#include "core/model/description_json.h"

#include "core/model/expr_json.h"
#include "core/model/json_fields.h"

namespace espalier {

NLOHMANN_JSON_SERIALIZE_ENUM(Layout, {{Layout::Nested, "nested"},
                                      {Layout::Flattened, "flattened"},
                                      {Layout::Rows, "rows"}})
NLOHMANN_JSON_SERIALIZE_ENUM(AccessKind, {{AccessKind::Read, "read"},
                                          {AccessKind::Write, "write"},
                                          {AccessKind::MayWrite, "mayWrite"}})
NLOHMANN_JSON_SERIALIZE_ENUM(NodeType, {{NodeType::Domain, "domain"},
                                        {NodeType::Band, "band"},
                                        {NodeType::Sequence, "sequence"},
                                        {NodeType::Set, "set"},
                                        {NodeType::Filter, "filter"},
                                        {NodeType::Mark, "mark"},
                                        {NodeType::Context, "context"},
                                        {NodeType::Guard, "guard"},
                                        {NodeType::Extension, "extension"},
                                        {NodeType::Expansion, "expansion"},
                                        {NodeType::Leaf, "leaf"}})
NLOHMANN_JSON_SERIALIZE_ENUM(DataBound::Kind, {{DataBound::Kind::Start, "start"},
                                               {DataBound::Kind::Exclusive, "exclusive"},
                                               {DataBound::Kind::Inclusive, "inclusive"},
                                               {DataBound::Kind::Exit, "exit"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Variable::Kind, {{Variable::Kind::Value, "value"},
                                              {Variable::Kind::Result, "result"},
                                              {Variable::Kind::Memory, "memory"}})
NLOHMANN_JSON_SERIALIZE_ENUM(CxxForm::Kind, {{CxxForm::Kind::Named, "named"},
                                             {CxxForm::Kind::Method, "method"},
                                             {CxxForm::Kind::Elements, "elements"},
                                             {CxxForm::Kind::Size, "size"},
                                             {CxxForm::Kind::Base, "base"},
                                             {CxxForm::Kind::Whole, "whole"}})

NLOHMANN_JSON_SERIALIZE_ENUM(DataClause::Kind, {{DataClause::Kind::Private, "private"},
                                                {DataClause::Kind::FirstPrivate, "firstPrivate"},
                                                {DataClause::Kind::LastPrivate, "lastPrivate"},
                                                {DataClause::Kind::Linear, "linear"},
                                                {DataClause::Kind::Reduction, "reduction"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Construct::Kind, {{Construct::Kind::None, "none"},
                                               {Construct::Kind::Parallel, "parallel"},
                                               {Construct::Kind::For, "for"},
                                               {Construct::Kind::ParallelFor, "parallelFor"},
                                               {Construct::Kind::Single, "single"},
                                               {Construct::Kind::Master, "master"},
                                               {Construct::Kind::Barrier, "barrier"},
                                               {Construct::Kind::Exclusion, "exclusion"},
                                               {Construct::Kind::Other, "other"}})
NLOHMANN_JSON_SERIALIZE_ENUM(LoopDirective::Kind,
                             {{LoopDirective::Kind::OpenMp, "openMp"},
                              {LoopDirective::Kind::Vectorize, "vectorize"},
                              {LoopDirective::Kind::Tile, "tile"},
                              {LoopDirective::Kind::Permute, "permute"},
                              {LoopDirective::Kind::Reverse, "reverse"},
                              {LoopDirective::Kind::Unroll, "unroll"},
                              {LoopDirective::Kind::UnrollAndJam, "unrollAndJam"},
                              {LoopDirective::Kind::Distribute, "distribute"}})

ESPALIER_JSON_FIELDS(DataClause, kind, variable, op, item)
ESPALIER_JSON_FIELDS(TeamClause, kind, text)
ESPALIER_JSON_FIELDS(Construct, kind, variables, privateByDefault, nowait, schedule, unchunked,
                     isStatic, teamClauses, names, listed)
ESPALIER_JSON_FIELDS(WorkShare, construct, line, depth, loops, pinned)
ESPALIER_JSON_FIELDS(Threading, shares, team, alwaysShares, hasBarriers, perThread, clauseOnly)
ESPALIER_JSON_FIELDS(LoopDirective, kind, numbers, threads, lanes, reassociates, collapse,
                     safeLength, variables)
ESPALIER_JSON_FIELDS(SourcePragma, line, nextLine, text, directives, fault, construct, offset,
                     nextOffset)
ESPALIER_JSON_FIELDS(Span, begin, end)
ESPALIER_JSON_FIELDS(Lines, first, last)
ESPALIER_JSON_FIELDS(Parameter, name, code, value, factors, readable, optional)
ESPALIER_JSON_FIELDS(ArrayDescription, name, label, element, type, variable, layout, pointer,
                     derived, narrowSubscript, exposed, liveOut, localDepth, owned, extents)
ESPALIER_JSON_FIELDS(AccessDescription, kind, array, exact, conditional, reference, inBound,
                     certainIfRun, obscure, whole, relation)
ESPALIER_JSON_FIELDS(Stride, distance, step)
ESPALIER_JSON_FIELDS(DataBound, kind, name, iterator, step, value)
ESPALIER_JSON_FIELDS(Iterator, name, type)
ESPALIER_JSON_FIELDS(BindingDescription, name, type, value)
ESPALIER_JSON_FIELDS(StatementDescription, name, lines, text, body, iterators, flops, threadBound,
                     share, replicated, exclusive, bounds, exits, unknownCalls, touchesAnything,
                     strides, domain, accesses, bindings)
ESPALIER_JSON_FIELDS(AssumptionDescription, text, condition, tested, shapesCode)
ESPALIER_JSON_FIELDS(FinalValueDescription, variable, value, code)
ESPALIER_JSON_FIELDS(LoopDescription, name, value, lines, coincident, first, step, outerCounters,
                     iterations)
ESPALIER_JSON_FIELDS(NodeDescription, type, text, contraction, loops, permutable, children)
ESPALIER_JSON_FIELDS(Variable, name, kind, type, global, exposed, addressable, value, usedByCallee,
                     moved)
ESPALIER_JSON_FIELDS(SourceLine, text, fixed)
ESPALIER_JSON_FIELDS(LocalDeclaration, variable, text)
ESPALIER_JSON_FIELDS(DefinedMacro, use, definition)
ESPALIER_JSON_FIELDS(ChangedMacro, name, later)
ESPALIER_JSON_FIELDS(TypeDefinition, name, type)
ESPALIER_JSON_FIELDS(ConstantValue, name, value)
ESPALIER_JSON_FIELDS(Configuration, conditions, macros, types, constants, testsOpenMp)
ESPALIER_JSON_FIELDS(LineMark, at, line)
ESPALIER_JSON_FIELDS(SourceLayout, span, startsLine, endsLine, inBlock, margin, step, commentsAbove,
                     commentsBelow, functionsAt, helpersAt, width, externInline, lineMarks)
ESPALIER_JSON_FIELDS(CxxForm, name, owner, kind, spelling, objects, cast, operandCasts, closedClass)
ESPALIER_JSON_FIELDS(CxxStaging, tables, enter, leave, epilogue, capturesThis, self)
ESPALIER_JSON_FIELDS(CxxSource, staging, variables, fields, functions, types, instantiation,
                     standard, hasStdArrays)
ESPALIER_JSON_FIELDS(RegionSource, cxx, span, function, layout, declarations, original, annotated,
                     expanded, configuration, reserved, movable, prelude, localDeclarations,
                     changedMacros, callees, measuresArrays, module, contracted)
ESPALIER_JSON_FIELDS(ConstraintsDescription, text, options)
ESPALIER_JSON_FIELDS(Derivation, target, value)
ESPALIER_JSON_FIELDS(RegionDescription, function, lines, loops, depth, marked, note, parameters,
                     context, assumptions, arrays, statements, finalValues, tree, hasAccesses,
                     dependences, constraints, variables, derivations, source, threading,
                     instantiations)
ESPALIER_JSON_FIELDS(RejectedLoop, function, line, reason, advice, cause)
ESPALIER_JSON_FIELDS(ExternalFunction, name, at, saysExtern)
ESPALIER_JSON_FIELDS(Diagnostic, file, line, column, error, message)
ESPALIER_JSON_FIELDS(StoredFile, path, text)
ESPALIER_JSON_FIELDS(FileDescription, regions, rejected, diagnostics, functions, idleMain, headers,
                     pragmas)

} // namespace espalier
