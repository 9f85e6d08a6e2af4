#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// Lines and columns count from 1, columns in bytes of UTF-8. The end is exclusive. Line 0 is
/// nowhere.
struct SourceRange {
    int line = 0;
    int column = 0;
    int endLine = 0;
    int endColumn = 0;

    auto operator<=>(const SourceRange&) const = default;
};

enum class Severity { Note, Warning, Error };

struct Diagnostic {
    Severity severity = Severity::Error;
    SourceRange range;
    std::string message;
    std::string file;                     ///< Empty for the input itself.
    std::uint64_t count = 1;              ///< Repeats are counted, not listed.
    std::optional<std::uint64_t> request; ///< The request that shows it, in a recorded run.
    std::string lineText;                 ///< For quoting, if the place is in another file.
    std::string_view code;                ///< Its kind: one of diagnostic_codes.h.
    std::string inWindow; ///< The message again, if it names a flag: here it names a control.

    const std::string& messageInWindow() const { return inWindow.empty() ? message : inWindow; }
    std::string folderToAllow; ///< Where a file lies that may not be read.
};

Diagnostic noteOf(std::string_view code, const SourceRange& range, std::string message);
Diagnostic warningOf(std::string_view code, const SourceRange& range, std::string message);

using Diagnostics = std::vector<Diagnostic>;

/// Input that cannot be run. Assertions are for our own bugs.
class InputError : public std::runtime_error {
public:
    enum class Kind {
        Invalid,
        Unsupported, ///< May be valid CUDA, but is outside the built-in language.
        Limit,
    };

    explicit InputError(const std::string& message, SourceRange range = {},
                        Kind kind = Kind::Invalid, std::string file = {});
    /// For an error that programs need to tell from others of its kind.
    InputError(std::string_view code, const SourceRange& range, const std::string& message,
               Kind kind = Kind::Invalid, std::string file = {});

    Diagnostic diagnostic;
    Kind kind;
};

const char* nameOf(Severity severity);
bool hasErrors(const Diagnostics& diagnostics);
std::optional<Diagnostic> firstErrorIn(const Diagnostics& diagnostics);
/// Appends, or counts a repeat of the same message at the same place.
void addDiagnostic(Diagnostics& diagnostics, Diagnostic diagnostic);

} // namespace warpscope
