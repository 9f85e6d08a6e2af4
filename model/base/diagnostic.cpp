#include "model/base/diagnostic.h"

#include "model/base/diagnostic_codes.h"

#include <algorithm>

namespace warpscope {

Diagnostic noteOf(std::string_view code, const SourceRange& range, std::string message) {
    return {
        .severity = Severity::Note, .range = range, .message = std::move(message), .code = code};
}

Diagnostic warningOf(std::string_view code, const SourceRange& range, std::string message) {
    return {
        .severity = Severity::Warning, .range = range, .message = std::move(message), .code = code};
}

InputError::InputError(const std::string& message, SourceRange range, Kind kind, std::string file)
    : InputError(kind == Kind::Limit         ? codes::kLimit
                 : kind == Kind::Unsupported ? codes::kUnsupported
                                             : codes::kInvalid,
                 range, message, kind, std::move(file)) {}

InputError::InputError(std::string_view code, const SourceRange& range, const std::string& message,
                       Kind kind, std::string file)
    : std::runtime_error(message), diagnostic{.range = range,
                                              .message = message,
                                              .file = std::move(file),
                                              .code = code},
      kind(kind) {}

const char* nameOf(Severity severity) {
    switch (severity) {
    case Severity::Note:
        return "note";
    case Severity::Warning:
        return "warning";
    case Severity::Error:
        break;
    }
    return "error";
}

bool hasErrors(const Diagnostics& diagnostics) {
    return std::ranges::any_of(
        diagnostics, [](const Diagnostic& each) { return each.severity == Severity::Error; });
}

std::optional<Diagnostic> firstErrorIn(const Diagnostics& diagnostics) {
    const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
    return error == diagnostics.end() ? std::nullopt : std::optional(*error);
}

void addDiagnostic(Diagnostics& diagnostics, Diagnostic diagnostic) {
    const auto earlier = std::ranges::find_if(diagnostics, [&](const Diagnostic& each) {
        return each.range == diagnostic.range && each.message == diagnostic.message &&
               each.file == diagnostic.file;
    });
    if (earlier == diagnostics.end())
        diagnostics.push_back(std::move(diagnostic));
    else
        earlier->count += diagnostic.count;
}

} // namespace warpscope
