#include "model/report/text_table.h"

#include "model/base/characters.h"

#include <algorithm>
#include <array>

namespace warpscope {

std::string TextStyle::emphasised(std::string_view text, Emphasis emphasis) const {
    if (!colour || emphasis == Emphasis::Plain || text.empty())
        return std::string(text);
    constexpr std::array codes{"", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[1;31m"};
    return codes[static_cast<int>(emphasis)] + std::string(text) + "\033[0m";
}

std::string TextStyle::wrapped(std::string_view paragraph, std::size_t indent) const {
    const std::string words = printable(paragraph);
    std::string text;
    std::size_t used = 0;
    for (std::size_t start = 0; start < words.size();) {
        const std::size_t end = std::min(words.find(' ', start), words.size());
        const std::string_view word = std::string_view(words).substr(start, end - start);
        start = end + 1;
        if (used > 0 && used + 1 + characterCount(word) > columns) {
            text += '\n';
            used = 0;
        }
        const std::size_t gap = used == 0 ? indent : 1;
        text.append(gap, ' ').append(word);
        used += gap + characterCount(word);
    }
    return text + '\n';
}

TextTable::Cell::Cell(std::string_view text, Emphasis emphasis)
    : text(printable(text)), emphasis(emphasis) {}

void TextTable::addRow(std::vector<Cell> cells) {
    cells.resize(columns_.size(), "");
    rows_.push_back(std::move(cells));
}

std::string TextTable::text(const TextStyle& style, std::size_t indent) const {
    std::vector<Cell> headings;
    std::vector<std::size_t> widths;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        headings.emplace_back(columns_[column].heading, Emphasis::Faint);
        std::size_t width = 0;
        for (const auto& row : rows_)
            width = std::max(width, characterCount(row[column].text));
        widths.push_back(width == 0 ? 0 : std::max(width, characterCount(headings.back().text)));
    }

    const auto lineOf = [&](const std::vector<Cell>& cells) {
        std::string line(indent, ' ');
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (widths[column] == 0)
                continue;
            const Cell& cell = cells[column];
            const std::size_t padding = widths[column] - characterCount(cell.text);
            const std::size_t before = columns_[column].align == Align::Right ? padding : 0;
            line.append(before, ' ').append(style.emphasised(cell.text, cell.emphasis));
            line.append(padding - before + 2, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        return line + '\n';
    };
    std::string text = lineOf(headings);
    if (text == "\n")
        text.clear();
    for (const auto& row : rows_)
        text += lineOf(row);
    return text;
}

} // namespace warpscope
