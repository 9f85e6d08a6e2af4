#include "model/base/csv.h"

#include "model/base/characters.h"

#include <csv.h>

#include <algorithm>
#include <optional>

namespace warpscope {
namespace {

bool couldBeFormula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" '");
    return first != std::string_view::npos &&
           std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

void freeParser(csv_parser* parser) {
    csv_free(parser);
    delete parser;
}

} // namespace

std::string_view trimmedCell(std::string_view text) {
    constexpr std::string_view kNonBreakingSpace = "\u00A0";
    if (text.empty() || (static_cast<signed char>(text.front()) > ' ' &&
                         static_cast<signed char>(text.back()) > ' '))
        return text;
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
        text.remove_suffix(text.size() - (text.find_last_not_of(" \t") + 1));
        if (text.starts_with(kNonBreakingSpace))
            text.remove_prefix(kNonBreakingSpace.size());
        if (text.ends_with(kNonBreakingSpace))
            text.remove_suffix(kNonBreakingSpace.size());
    }
    return text;
}

CsvSplitter::CsvSplitter() : parser_(new csv_parser, freeParser) {
    csv_init(parser_.get(), CSV_STRICT);
}

// Only cells that start with a quote go through libcsv, which copies a byte at a time. The others,
// nearly all of a large trace, are views of the row.
bool CsvSplitter::split(std::string_view row, char separator) {
    cells_.clear();
    unescaped_.clear();
    unescaped_.reserve(row.size()); // Cells point into it, so it must not move.
    separator_ = separator;
    for (std::size_t start = 0; start <= row.size();) {
        std::size_t end = nextSeparator(row, start);
        const std::string_view cell = trimmedCell(row.substr(start, end - start));
        if (cell.starts_with('"'))
            end = takeQuoted(row, cell.data() - row.data());
        else if (!cell.empty() || separator != ' ')
            cells_.push_back(cell);
        if (end == std::string_view::npos)
            return false;
        start = end + 1;
    }
    return true;
}

std::size_t CsvSplitter::nextSeparator(std::string_view row, std::size_t from) const {
    return std::min(separator_ == ' ' ? row.find_first_of(" \t", from) : row.find(separator_, from),
                    row.size());
}

std::size_t CsvSplitter::takeQuoted(std::string_view row, std::size_t quote) {
    const auto onCell = [](void* bytes, std::size_t size, void* cell) {
        *static_cast<std::optional<std::string_view>*>(cell) =
            std::string_view(static_cast<const char*>(bytes), size);
    };
    csv_fini(parser_.get(), nullptr, nullptr, nullptr);
    csv_set_delim(parser_.get(), separator_);
    std::optional<std::string_view> cell;
    for (std::size_t start = quote; start <= row.size();) {
        const std::size_t end = nextSeparator(row, start);
        if (csv_parse(parser_.get(), row.data() + start, end - start, onCell, nullptr, &cell) <
            end - start) {
            // Text after the closing quote stays in the cell, so that "12"34 is not read as 12.
            cells_.push_back(trimmedCell(row.substr(quote, end - quote)));
            return end;
        }
        csv_parse(parser_.get(), &separator_, 1, onCell, nullptr, &cell);
        if (cell) {
            std::string_view text = row.substr(quote + 1, cell->size());
            if (text != *cell) {
                unescaped_ += *cell;
                text = std::string_view(unescaped_).substr(unescaped_.size() - cell->size());
            }
            cells_.push_back(trimmedCell(text));
            return end;
        }
        start = end + 1;
    }
    return std::string_view::npos;
}

std::string csvCell(std::string_view text) {
    std::string plain = printable(text);
    if (couldBeFormula(plain))
        plain.insert(0, 1, '\'');
    if (plain.find_first_of(",;\"") == std::string::npos)
        return plain;
    std::string quoted(csv_write(nullptr, 0, plain.data(), plain.size()), '\0');
    csv_write(quoted.data(), quoted.size(), plain.data(), plain.size());
    return quoted;
}

std::string_view withoutFormulaGuard(std::string_view cell) {
    return cell.starts_with('\'') && couldBeFormula(cell) ? cell.substr(1) : cell;
}

} // namespace warpscope
