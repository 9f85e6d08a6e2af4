#include "model/base/diagnostic.h"

#include <algorithm>

namespace warpscope {

InputError::InputError(const std::string& message, SourceRange range, Kind kind, std::string file)
    : std::runtime_error(message), diagnostic{Severity::Error, range, message, std::move(file)},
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
