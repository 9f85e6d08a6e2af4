#include "model/advice/rewrite.h"

#include <algorithm>

namespace warpscope::advice {

void Rewrite::wrap(Span span, std::string before, std::string after) {
    // It goes before whatever replaces the span's first token.
    const std::size_t begin = code_.beginOf(span.begin);
    const auto [first, last] = edits_.equal_range(begin);
    edits_.emplace_hint(
        std::find_if(first, last, [](const auto& edit) { return edit.second.bytesRemoved > 0; }),
        begin, Edit{0, std::move(before)});
    append(span.end - 1, std::move(after));
}

void Rewrite::replace(Span span, std::string text) {
    const std::size_t begin = code_.beginOf(span.begin);
    edits_.emplace(begin, Edit{code_.endOf(span.end - 1) - begin, std::move(text)});
}

void Rewrite::append(std::size_t token, std::string text) {
    edits_.emplace(code_.endOf(token), Edit{0, std::move(text)});
}

void Rewrite::lengthen(Span extent, std::uint64_t elements) {
    const bool loose =
        code_.nextOutside(extent.begin, {"?", "<<", ">>", "&", "|", "^"}) < extent.end;
    wrap(extent, loose ? "(" : "", (loose ? ") + " : " + ") + std::to_string(elements));
}

void Rewrite::insertAbove(std::size_t token, std::string lines) {
    std::size_t first = token;
    while (code_.enclosing(first) < code_.size())
        first = code_.enclosing(first);
    const auto endsDeclaration = [&](std::size_t at) {
        return code_[at].is(";") || code_[at].is("}") || code_.inDirective(at);
    };
    if (code_.functions().empty())
        first = 0;
    while (first > 0 &&
           (code_.inDirective(token) ? !code_[first].startsLine : !endsDeclaration(first - 1)))
        first =
            code_[first - 1].is(")") ? std::min(code_.partner(first - 1), first - 1) : first - 1;

    // A comment stays with its function, unless it heads the whole file.
    const std::string& text = code_.text();
    const auto lineStart = [&](std::size_t offset) {
        return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
    };
    std::size_t offset =
        code_[first].startsLine ? lineStart(code_.beginOf(first)) : code_.beginOf(first);
    while (first > 0 && offset > 0 && text.compare(lineStart(offset - 1), 2, "//") == 0)
        offset = lineStart(offset - 1);
    edits_.emplace_hint(edits_.lower_bound(offset), offset, Edit{0, std::move(lines)});
}

std::string Rewrite::editedBetween(std::size_t begin, std::size_t end) const {
    std::string edited;
    std::size_t copied = begin;
    for (auto entry = edits_.lower_bound(begin); entry != edits_.end(); ++entry) {
        const auto& [offset, edit] = *entry;
        if (offset > end || (offset == end && edit.bytesRemoved > 0))
            break;
        if (offset > copied)
            edited.append(code_.text(), copied, offset - copied);
        edited += edit.inserted;
        copied = std::max(copied, offset + edit.bytesRemoved);
    }
    return edited.append(code_.text(), copied, std::max(end, copied) - copied);
}

std::string Rewrite::text() const {
    return editedBetween(0, code_.text().size());
}

std::string Rewrite::textOf(Span span) const {
    return editedBetween(code_.beginOf(span.begin), code_.endOf(span.end - 1));
}

} // namespace warpscope::advice
