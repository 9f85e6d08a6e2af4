#include "model/trace/csv_reader.h"

#include "model/base/ascii.h"
#include "model/trace/trace_limits.h"

#include <algorithm>

namespace warpscope {

std::string_view trimmedCell(std::string_view text) {
    constexpr std::string_view kNonBreakingSpace = "\u00A0";
    if (text.empty() || (static_cast<signed char>(text.front()) > ' ' &&
                         static_cast<signed char>(text.back()) > ' '))
        return text;
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        text.remove_prefix(std::min(text.find_first_not_of(" \t\xA0"), text.size()));
        text.remove_suffix(text.size() - (text.find_last_not_of(" \t") + 1));
        if (text.starts_with(kNonBreakingSpace))
            text.remove_prefix(kNonBreakingSpace.size());
        if (text.ends_with(kNonBreakingSpace))
            text.remove_suffix(kNonBreakingSpace.size());
    }
    return text;
}

std::size_t findColumn(const CsvCells& headings, std::string_view key) {
    const auto found = std::ranges::find(headings, key, spellingKey);
    return found == headings.end() ? kNoColumn : found - headings.begin();
}

bool CsvReader::atHeader(const std::function<bool(const CsvCells&)>& isHeader) {
    for (const char separator : {',', ';', '\t', '|'}) {
        separator_ = separator;
        if (split(lines_.line()) && isHeader(cells_))
            return true;
    }
    return false;
}

bool CsvReader::takeQuoted(std::string_view& rest) {
    std::size_t close = rest.find('"');
    bool escapes = false;
    for (; close != std::string_view::npos && rest.substr(close + 1).starts_with('"');
         close = rest.find('"', close + 2))
        escapes = true;
    if (close == std::string_view::npos)
        return false;

    std::string_view cell = rest.substr(0, close);
    if (escapes) {
        const std::size_t start = unescaped_.size();
        for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1)
            unescaped_ += cell[at];
        cell = std::string_view(unescaped_).substr(start);
    }
    const std::size_t end = std::min(rest.find(separator_, close), rest.size());
    // Text after the closing quote stays in the cell, so that "12"34 is not read as 12.
    if (!trimmedCell(rest.substr(close + 1, end - close - 1)).empty())
        cell = rest.substr(0, end);
    cells_.push_back(trimmedCell(cell));
    rest.remove_prefix(end);
    return true;
}

bool CsvReader::split(std::string_view row) {
    cells_.clear();
    unescaped_.clear();
    unescaped_.reserve(row.size()); // Cells point into it, so it must not move.
    while (true) {
        const std::size_t end = std::min(row.find(separator_), row.size());
        const std::string_view cell = trimmedCell(row.substr(0, end));
        if (cell.starts_with('"')) {
            row.remove_prefix(cell.data() - row.data() + 1);
            if (!takeQuoted(row))
                return false;
        } else {
            cells_.push_back(cell);
            row.remove_prefix(end);
        }
        if (row.empty())
            return true;
        row.remove_prefix(1);
    }
}

void CsvReader::joinQuotedLines() {
    const InputError unclosed = lines_.error("a quote opens in this row and never closes");
    endsInQuote_ = lines_.unterminated();
    joined_ = lines_.line();
    constexpr int kMaxLinesInACell = 100;
    for (int joins = 0; !endsInQuote_ && !split(joined_); ++joins) {
        if (joins == kMaxLinesInACell || joined_.size() > kMaxTraceLineBytes || !lines_.next())
            throw InputError(unclosed);
        joined_.append(" ").append(lines_.line());
    }
}

bool CsvReader::nextRow() {
    while (lines_.next()) {
        if (!split(lines_.line()))
            joinQuotedLines();
        if (endsInQuote_ || !std::ranges::all_of(cells_, &std::string_view::empty))
            return true;
    }
    return false;
}

} // namespace warpscope
