#include "model/trace/line_reader.h"

#include "model/base/wording.h"
#include "model/trace/trace_limits.h"

#include <algorithm>
#include <climits>

namespace warpscope {

LineReader::LineReader(const InputFile& file, Control control, std::uint64_t maxBytes)
    : file_(file), stream_(file.content->text(file.name)), control_(std::move(control)),
      maxBytes_(maxBytes) {
    stream_->appendTo(text_);
    // Spreadsheets on old Macs end lines with a carriage return alone.
    if (text_.find('\n') == std::string::npos && text_.find('\r') != std::string::npos)
        lineEnd_ = '\r';
}

/// Decompresses a suspicious file to its end without parsing it, so that one which passes the limit
/// on size is refused in seconds. Parsing up to that limit would take minutes.
void LineReader::lookAheadForLimit() {
    if (lookedAhead_ || maxBytes_ <= kBytesAtAnyCompressionRatio || !stream_->growsSuspiciously())
        return;
    lookedAhead_ = true;
    const std::unique_ptr<TextStream> ahead = file_.content->text(file_.name);
    for (std::string piece; ahead->appendTo(piece); piece.clear())
        control_.throwIfCancelled();
}

bool LineReader::refill() {
    control_.progress(stream_->fractionRead());
    lookAheadForLimit();
    text_.erase(0, unreadAt_);
    unreadAt_ = 0;
    return stream_->appendTo(text_);
}

bool LineReader::takeLine() {
    line_ = {};
    std::size_t end = text_.find(lineEnd_, unreadAt_);
    while (end == std::string::npos && text_.size() - unreadAt_ <= kMaxTraceLineBytes) {
        const std::size_t searched = text_.size() - unreadAt_;
        if (refill()) {
            end = text_.find(lineEnd_, searched);
        } else if (text_.empty()) {
            return false;
        } else {
            end = text_.size();
            unterminated_ = text_.back() != '\r';
        }
    }
    ++lineNumber_;
    if (end - unreadAt_ > kMaxTraceLineBytes)
        throw error("this line is longer than the limit of " + formatBytes(kMaxTraceLineBytes), {},
                    InputError::Kind::Limit);
    line_ = std::string_view(text_).substr(unreadAt_, end - unreadAt_);
    unreadAt_ = std::min(end + 1, text_.size());
    bytesRead_ += line_.size() + 1;
    while (line_.ends_with('\r'))
        line_.remove_suffix(1);
    return true;
}

bool LineReader::next() {
    for (std::uint64_t blanks = 0; bytesRead_ < maxBytes_ && takeLine(); ++blanks) {
        if (std::ranges::any_of(line_, [](char each) { return each != ' ' && each != '\t'; }))
            return true;
        if (blanks == kMaxBlankLinesInARow)
            throw error("more than " + formatCount(blanks) + " empty lines in a row", {},
                        InputError::Kind::Limit);
    }
    return false;
}

Diagnostic LineReader::diagnostic(Severity severity, const std::string& message,
                                  std::string_view part) const {
    const std::less<> before;
    if (before(part.data(), line_.data()) || before(line_.data() + line_.size(), part.data()))
        part = line_;
    const int line = static_cast<int>(std::min<std::uint64_t>(lineNumber_, INT_MAX));
    const int column = static_cast<int>(part.data() - line_.data()) + 1;
    return {.severity = severity,
            .range = {line, column, line, column + static_cast<int>(part.size())},
            .message = message,
            .file = file_.name,
            .lineText = std::string(line_)};
}

InputError LineReader::error(const std::string& message, std::string_view part,
                             InputError::Kind kind) const {
    InputError failure(message, {}, kind);
    const std::string_view code = failure.diagnostic.code;
    failure.diagnostic = diagnostic(Severity::Error, message, part);
    failure.diagnostic.code = code;
    return failure;
}

} // namespace warpscope
