#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

enum class Emphasis { Plain, Strong, Faint, Good, Caution, Bad };

/// What the terminal can show. The default suits a pipe.
struct TextStyle {
    bool colour = false;
    std::size_t columns = 100;

    std::string emphasised(std::string_view text, Emphasis emphasis) const;
    /// Breaks a paragraph between words. Every line is indented and ended.
    std::string wrapped(std::string_view paragraph, std::size_t indent = 0) const;
};

/// Aligned columns under a heading. Cells may hold any bytes: they are made printable.
class TextTable {
public:
    enum class Align { Left, Right };

    struct Column {
        std::string heading;
        Align align = Align::Left;
    };

    struct Cell {
        Cell(std::string_view text, Emphasis emphasis = Emphasis::Plain);
        Cell(const std::string& text) : Cell(std::string_view(text)) {}
        Cell(const char* text) : Cell(std::string_view(text)) {}

        std::string text;
        Emphasis emphasis;
    };

    explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

    void addRow(std::vector<Cell> cells);
    /// Leaves out a column that has nothing under its heading.
    std::string text(const TextStyle& style = {}, std::size_t indent = 2) const;

private:
    std::vector<Column> columns_;
    std::vector<std::vector<Cell>> rows_;
};

} // namespace warpscope
