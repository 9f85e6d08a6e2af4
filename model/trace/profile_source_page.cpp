#include "model/trace/profile_source_page.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/paths.h"
#include "model/base/wording.h"
#include "model/trace/number_cell.h"
#include "model/trace/token_cursor.h"
#include "model/trace/trace_limits.h"

#include <algorithm>
#include <limits>

namespace warpscope {
namespace {

constexpr std::size_t kMaxValuesOfLines = 20'000;
constexpr std::size_t kMaxSourceColumns = 1000;

bool isRuler(std::string_view line) {
    return line.find("- -") != std::string_view::npos &&
           line.find_first_not_of("- ") == std::string_view::npos;
}

/// What stands in each column, without the space that parts it from the next.
CsvCells piecesOf(std::string_view line, const std::vector<std::size_t>& starts) {
    CsvCells pieces(starts.size());
    for (std::size_t column = 0; column < starts.size() && starts[column] < line.size(); ++column) {
        const std::size_t end = column + 1 < starts.size() ? starts[column + 1] - 1 : line.size();
        pieces[column] = line.substr(starts[column], end - starts[column]);
    }
    return pieces;
}

/// Nsight Compute quotes every cell, but does not double the quotes inside a line of source, which
/// is the second cell. So such a row is not CSV.
CsvCells unescapedCellsOf(std::string_view row, std::size_t width) {
    constexpr std::string_view kBetween = "\",\"";
    CsvCells cells;
    row = row.substr(1, row.size() - 2);
    for (std::size_t start = 0; start <= row.size(); start += cells.back().size() + kBetween.size())
        cells.push_back(row.substr(start, row.find(kBetween, start) - start));
    if (cells.size() > width)
        cells.erase(cells.begin() + 2, cells.end() - static_cast<std::ptrdiff_t>(width - 2));
    return cells;
}

std::string_view cellOf(const CsvCells& cells, std::size_t column) {
    return column < cells.size() ? cells[column] : std::string_view();
}

} // namespace

bool isSourcePageHeader(const CsvCells& cells) {
    const auto has = [&](std::string_view key) { return findColumn(cells, key) != kNoColumn; };
    const auto isCounter = [](std::string_view cell) {
        const std::string key = spellingKey(cell);
        return key.ends_with("executed") || key.starts_with("l1") || key.starts_with("l2") ||
               key.starts_with("memory");
    };
    return has("source") && (has("address") || has("lineno") || cells[0] == "#") &&
           std::ranges::any_of(cells, isCounter);
}

bool SourcePageReader::takeLine() {
    const std::string_view line = lines_.line();
    const std::size_t colon = line.find(": ");
    if ((colon != line.npos &&
         takeTitle({line.substr(0, colon), trimmedCell(line.substr(colon + 1))})) ||
        takeRuledLine(line))
        return true;
    if (separator_ == ',' && line.size() > 1 && line.starts_with('"') && line.ends_with('"')) {
        if (const CsvCells cells = unescapedCellsOf(line, width_);
            cells.size() == width_ && takeRow(cells))
            return true;
    }
    for (const char separator : {',', ';', '\t'}) {
        if ((separator_ != 0 && separator != separator_) || !splitter_.split(line, separator))
            continue;
        const CsvCells& cells = splitter_.cells();
        if (isSourcePageHeader(cells)) {
            separator_ = separator;
            takeHeader(cells);
            return true;
        }
        if (takeTitle(cells) || (separator_ != 0 && takeRow(cells)))
            return true;
    }
    return false;
}

bool SourcePageReader::takeRuledLine(std::string_view line) {
    if (isRuler(line)) {
        columnStarts_.clear();
        for (std::size_t at = line.find('-');
             at != line.npos && columnStarts_.size() < kMaxSourceColumns;
             at = line.find('-', line.find(' ', at)))
            columnStarts_.push_back(at);
        return true;
    }
    if (columnStarts_.empty())
        return false;
    const CsvCells pieces = piecesOf(line, columnStarts_);
    CsvCells cells(pieces.size());
    std::ranges::transform(pieces, cells.begin(), trimmedCell);
    if (cellOf(cells, 1) == "Source")
        wrappedHeadings_.assign(pieces.size(), {});
    if (!wrappedHeadings_.empty() && (cells[0].empty() || !isDecimalDigit(cells[0][0]))) {
        // A heading breaks anywhere, so the spaces at the ends of its pieces are part of it.
        for (std::size_t column = 0; column < std::min(pieces.size(), wrappedHeadings_.size());
             ++column) {
            if (wrappedHeadings_[column].size() < kMaxTraceNameBytes)
                wrappedHeadings_[column] += pieces[column];
        }
        return true;
    }
    if (!wrappedHeadings_.empty()) {
        CsvCells headings(wrappedHeadings_.size());
        std::ranges::transform(wrappedHeadings_, headings.begin(), trimmedCell);
        if (isSourcePageHeader(headings))
            takeHeader(headings);
        wrappedHeadings_.clear();
    }
    // A long row wraps, and has its counts beside its last piece.
    if (!cells[0].empty())
        rowLabel_ = cells[0];
    if (takeTitle(cells))
        return true;
    cells[0] = rowLabel_;
    return takeRow(cells);
}

/// A page of instructions starts with its kernel. A page of lines has a part for each file, which
/// names the file and then the kernel.
bool SourcePageReader::takeTitle(const CsvCells& cells) {
    const std::string_view value = cellOf(cells, 1);
    if (value.empty() || !cellOf(cells, 2).empty())
        return false;
    const std::string key = spellingKey(cells[0]);
    if (key == "filepath" || key == "filename") {
        file_ = clipped(printable(withoutFolders(value)), kMaxTraceNameBytes);
        return true;
    }
    if (key != "kernelname" && key != "functionname")
        return false;
    if (key == "kernelname" || value != kernel_ || filesSeen_.contains(file_))
        finish();
    kernel_ = value;
    filesSeen_.insert(file_);
    return true;
}

void SourcePageReader::takeHeader(const CsvCells& cells) {
    builder_.profile.profiler = kNsightCompute;
    width_ = cells.size();
    addressColumn_ = findColumn(cells, "address");
    lineColumn_ = findColumn(cells, "lineno") == kNoColumn ? 0 : findColumn(cells, "lineno");
    if (launch_)
        return;
    launch_ = builder_.addLaunch(kernel_);
    for (std::size_t index = 0; index < std::min(cells.size(), kMaxSourceColumns); ++index) {
        if (builder_.wants(cells[index]))
            columns_.push_back({index, clipped(printable(cells[index]), kMaxTraceNameBytes)});
    }
}

bool SourcePageReader::takeRow(const CsvCells& cells) {
    const std::string_view address = cellOf(cells, addressColumn_);
    const std::string_view label = cellOf(cells, lineColumn_);
    // On the console, lines and instructions share the first column.
    constexpr std::size_t kShortestAddress = 8;
    const bool isInstruction = (address.starts_with("0x") || address.size() >= kShortestAddress) &&
                               TokenCursor(address).hexadecimal().has_value();
    const std::uint64_t line = TokenCursor(label.substr(0, label.find('.'))).decimal().value_or(0);
    if (!launch_ || (!isInstruction && (line == 0 || line > std::numeric_limits<int>::max())))
        return false;
    if (std::ranges::all_of(columns_,
                            [&](const Column& each) { return cellOf(cells, each.index).empty(); }))
        return true;
    // An inlined instruction is listed under its own line, and again under each call.
    if (isInstruction && !addressesSeen_.emplace(address).second)
        return true;
    std::vector<MeasuredValue>& values = builder_.profile.launches[*launch_].values;
    for (Column& column : columns_) {
        const std::string_view cell = cellOf(cells, column.index);
        const std::uint64_t count =
            cell.empty() || cell == "-" ? 0 : wholeNumberIn(cell, column.name, lines_);
        (isInstruction ? column.ofInstructions : column.ofLines) += count;
        if (!isInstruction && count > 0 && values.size() < kMaxValuesOfLines)
            values.push_back(
                {column.name, "", static_cast<double>(count), static_cast<int>(line), file_});
    }
    return true;
}

void SourcePageReader::finish() {
    if (launch_) {
        std::vector<MeasuredValue>& values = builder_.profile.launches[*launch_].values;
        auto next = values.begin();
        for (const Column& column : columns_) {
            const std::uint64_t total =
                addressesSeen_.empty() ? column.ofLines : column.ofInstructions;
            next = values.insert(next, {column.name, "", static_cast<double>(total)}) + 1;
        }
    }
    launch_.reset();
    columns_.clear();
    filesSeen_.clear();
    addressesSeen_.clear();
}

} // namespace warpscope
