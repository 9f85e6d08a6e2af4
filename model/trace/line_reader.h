#pragma once

#include "model/base/control.h"
#include "model/base/files.h"

namespace warpscope {

/// Streams the lines of a file in bounded memory, whatever its line ends, and places
/// diagnostics in them.
class LineReader {
public:
    /// After `maxBytes` of text it stops, between two lines.
    LineReader(const InputFile& file, Control control, std::uint64_t maxBytes = ~std::uint64_t{0});

    /// Moves to the next line that is not empty. Reports progress, and throws Cancelled.
    bool next();
    /// Without its line end. It is valid until the next move.
    std::string_view line() const { return line_; }
    std::uint64_t lineNumber() const { return lineNumber_; }
    std::uint64_t bytesRead() const { return bytesRead_; }

    /// Whether the file ends in this line, with no line end after it.
    bool unterminated() const { return unterminated_; }
    /// Whether the file is known to have had more, because its compressed data stopped short.
    bool cutOff() const { return stream_->cutOff(); }

    /// At `part` of the current line, or at the whole line if `part` is not a view of it.
    Diagnostic diagnostic(Severity severity, const std::string& message,
                          std::string_view part = {}) const;
    InputError error(const std::string& message, std::string_view part = {},
                     InputError::Kind kind = InputError::Kind::Invalid) const;

private:
    bool takeLine();
    /// Keeps the unread text, and appends more. False at the end of the file.
    bool refill();
    void lookAheadForLimit();

    InputFile file_;
    std::unique_ptr<TextStream> stream_;
    Control control_;
    std::uint64_t maxBytes_;
    char lineEnd_ = '\n';
    std::string text_;
    std::size_t unreadAt_ = 0;
    std::string_view line_;
    std::uint64_t lineNumber_ = 0;
    std::uint64_t bytesRead_ = 0;
    bool unterminated_ = false;
    bool lookedAhead_ = false;
};

} // namespace warpscope
