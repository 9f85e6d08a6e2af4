// Reads our own CSV, which native_csv.h writes. People also make it with scripts and spreadsheets,
// so columns go by their names, and titles, repeated headers and totals are passed over.

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/csv.h"
#include "model/base/stable_hash.h"
#include "model/base/wording.h"
#include "model/memory/request_detail.h"
#include "model/trace/csv_reader.h"
#include "model/trace/detail_cell.h"
#include "model/trace/native_csv.h"
#include "model/trace/number_cell.h"
#include "model/trace/trace_limits.h"
#include "model/trace/trace_reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

namespace warpscope {
namespace {

enum NativeColumn {
    LaunchColumn,
    KernelColumn,
    SmColumn,
    L1BytesColumn,
    BlockColumn,
    WarpColumn,
    SiteColumn,
    SpaceColumn,
    OpColumn,
    BytesColumn,
    CacheColumn,
    DescriptionColumn,
    BarriersColumn,
    SlotColumn,
    DetailColumn,
    FirstLaneColumn,
};

constexpr std::array<std::string_view, FirstLaneColumn> kNativeColumnKeys{
    "launch", "kernel", "sm",    "l1bytes",   "block",          "warp",     "site",  "space",
    "op",     "bytes",  "cache", "warpscope", "barrierspassed", "warpslot", "detail"};

constexpr std::uint64_t kMaxTracedL1Bytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kMaxTracedIndex = std::uint64_t{1} << 62;

/// 7 for the key "lane7".
std::optional<std::uint64_t> laneOfColumn(std::string_view key) {
    constexpr std::string_view kPrefix = "lane";
    if (!key.starts_with(kPrefix))
        return std::nullopt;
    std::uint64_t lane = 0;
    const char* end = key.data() + key.size();
    const auto result = std::from_chars(key.data() + kPrefix.size(), end, lane);
    return result.ec == std::errc() && result.ptr == end ? std::optional(lane) : std::nullopt;
}

bool isNativeHeader(const CsvCells& cells) {
    constexpr int kLanesBeyondDoubt = 16;
    int lanes = 0;
    bool couldBeCode = false;
    for (const std::string_view cell : cells) {
        lanes += laneOfColumn(spellingKey(cell)) ? 1 : 0;
        couldBeCode = couldBeCode || cell.find_first_of("([=;") != std::string_view::npos ||
                      cell.starts_with("int ") || cell.starts_with("unsigned ");
    }
    return lanes >= kLanesBeyondDoubt || (!couldBeCode && findColumn(cells, "lane0") != kNoColumn);
}

std::string usualSpelling(std::string_view cell) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 10> synonyms{
        {{"read", "load"},
         {"ld", "load"},
         {"write", "store"},
         {"st", "store"},
         {"atom", "atomic"},
         {"red", "reduce"},
         {"ldmatrix", "matrix"},
         {"const", "constant"},
         {"smem", "shared"},
         {"noallocate", "no_allocate"}}};
    std::string key = spellingKey(cell);
    for (const auto& [synonym, usual] : synonyms) {
        if (key == synonym)
            return std::string(usual);
    }
    return key;
}

class NativeCsvReader {
public:
    NativeCsvReader(LineReader& lines, TraceReading& reading)
        : lines_(lines), csv_(lines), reading_(reading) {}

    void read() {
        do {
            if (!lines_.next())
                throw lines_.error("there is no header with the columns lane0 to lane31");
        } while (!csv_.atHeader(isNativeHeader));
        readHeader();
        while (csv_.nextRow()) {
            if (isHeaderAgain())
                readHeader();
            else if (!isComment() && isWholeRow())
                readRow();
        }
        if (launchKey_)
            reading_.sink.endLaunch({});
    }

private:
    void readHeader() {
        columns_.fill(kNoColumn);
        headings_.assign(csv_.cells().begin(), csv_.cells().end());
        while (headings_.back().empty())
            headings_.pop_back();
        for (std::size_t index = 0; index < headings_.size(); ++index) {
            const std::string key = spellingKey(headings_[index]);
            const std::optional<std::uint64_t> lane = laneOfColumn(key);
            if (lane >= static_cast<std::uint64_t>(kWarpLanes))
                throw lines_.error("lanes count from lane0 to lane31", csv_.cell(index));
            const std::size_t column =
                lane ? FirstLaneColumn + *lane
                     : std::ranges::find(kNativeColumnKeys, key) - kNativeColumnKeys.begin();
            if (!lane && column == FirstLaneColumn)
                continue;
            if (columns_[column] != kNoColumn)
                throw lines_.error("this column is there twice", csv_.cell(index));
            columns_[column] = index;
        }
        const auto lanes = std::span(columns_).subspan(FirstLaneColumn);
        firstLaneAt_ = *std::ranges::min_element(lanes);
        if (const auto absent = std::ranges::count(lanes, kNoColumn); absent > 0)
            reading_.remark(
                lines_, Severity::Warning, codes::kTraceLayout,
                fmt::format("the header lacks {} of the 32 lane columns, so those lanes "
                            "are inactive",
                            absent));
    }

    /// Files that were joined end to end repeat it.
    bool isHeaderAgain() const {
        return csv_.cell(firstLaneAt_) == headings_[firstLaneAt_] && isNativeHeader(csv_.cells());
    }

    /// A site may be named "#1", but then its row has lanes.
    bool isComment() const {
        return csv_.cell(0).starts_with('#') &&
               (firstLaneAt_ == 0 || csv_.cells().size() < headings_.size());
    }

    /// Whether the file's last cell, if it is an address, is much shorter than the one before it.
    bool lastAddressLostDigits() const {
        const std::size_t last = csv_.cells().size() - 1;
        return last > firstLaneAt_ && last == columns_.back() &&
               lostDigits(csv_.cell(last), csv_.cell(last - 1).size());
    }

    bool isWholeRow() {
        const CsvCells& cells = csv_.cells();
        const bool isShort = cells.size() < headings_.size();
        if (csv_.endsInQuote() ||
            (lines_.unterminated() &&
             (lines_.cutOff() || (isShort && !sawShortRow_) || lastAddressLostDigits()))) {
            reading_.remarkCutOff(lines_);
            return false;
        }
        for (std::size_t index = headings_.size(); index < cells.size(); ++index) {
            if (!cells[index].empty())
                throw lines_.error(fmt::format("this row has more cells than the header's {}; put "
                                               "quotes around a cell with a '{}' in it",
                                               headings_.size(), csv_.separator()),
                                   cells[index]);
        }
        if (isShort)
            reading_.remark(
                lines_, Severity::Warning, codes::kTraceLayout,
                "this row has fewer cells than the header, and the rest count as empty");
        sawShortRow_ = sawShortRow_ || isShort;
        return true;
    }

    std::string_view cell(int column) const { return csv_.cell(columns_[column]); }

    std::optional<std::uint64_t> number(int column, std::uint64_t most) const {
        const std::string_view text = cell(column);
        if (text.empty())
            return std::nullopt;
        const std::string& heading = headings_[columns_[column]];
        const std::uint64_t value = wholeNumberIn(text, heading, lines_, csv_.separator() != ',');
        if (value > most)
            throw lines_.error(fmt::format("{} is {}, past the limit of {}", heading, value, most),
                               text);
        return value;
    }

    template <typename Enum>
    Enum choice(int column, std::optional<Enum> (*named)(std::string_view), const char* choices) {
        const std::string_view text = cell(column);
        std::optional<Enum> value = text.empty() ? Enum{} : named(text);
        if (!value)
            value = named(usualSpelling(text));
        if (!value)
            throw lines_.error(fmt::format("{} is '{}', but should be {}",
                                           kNativeColumnKeys[column], clipped(text, 40), choices),
                               text);
        return *value;
    }

    void readKind(Request& request) {
        request.space =
            choice(SpaceColumn, spaceNamed,
                   "global, local, shared, constant, texture, surface, bulk, cluster or tensor");
        request.op = choice(OpColumn, opNamed, "load, store, atomic, reduce, matrix or prefetch");
        const bool swaps =
            request.op == Op::Atomic && lowercased(cell(CacheColumn)) == nameOf(CacheOp::Cas);
        request.cacheOp = swaps ? CacheOp::Cas
                                : choice(CacheColumn, cacheOpNamed,
                                         "empty, ca, cg, cs, lu, cv, nc, wb, wt, volatile or "
                                         "no_allocate (or cas, for an atomic)");
        if (!isAccessKind(request.space, request.op))
            throw lines_.error(
                fmt::format("{} memory has no {}", nameOf(request.space), nameOf(request.op)),
                cell(OpColumn));
        if (request.space == Space::Shared && request.op == Op::Reduce)
            request.op = Op::Atomic;
        const bool matrix = request.op == Op::Matrix;
        const std::uint64_t bytes = number(BytesColumn, kMaxTracedIndex).value_or(matrix ? 16 : 4);
        if (!std::has_single_bit(bytes) || bytes > 32 || (matrix && bytes != 16))
            throw lines_.error(matrix ? "a matrix row has 16 bytes"
                                      : "bytes is the width per lane: 1, 2, 4, 8, 16 or 32",
                               cell(BytesColumn));
        request.bytes = static_cast<std::uint8_t>(bytes);
    }

    void readAddresses(Request& request) {
        const std::uint64_t window =
            kAddressWindowBytes * (request.space == Space::Cluster ? kMaxClusterBlocks : 1);
        request.mask = 0;
        for (int lane = 0; lane < kWarpLanes; ++lane) {
            const std::string_view text = cell(FirstLaneColumn + lane);
            if (text.empty())
                continue;
            const std::uint64_t address = wholeNumberIn(
                text, headings_[columns_[FirstLaneColumn + lane]], lines_, csv_.separator() != ',');
            if (memoryOf(request.space) != Space::Global && address >= window)
                throw lines_.error(fmt::format("a {} address is a byte offset below {}",
                                               nameOf(request.space), formatBytes(window)),
                                   text);
            if ((address & (request.bytes - 1U)) != 0 && !request.detail)
                reading_.remarkMisaligned(lines_, text);
            request.addresses[lane] = address;
            request.mask |= LaneMask{1} << lane;
        }
    }

    /// An empty cell continues the launch above, as merged cells do.
    void enterLaunch() {
        const std::string_view key = cell(LaunchColumn);
        const std::string_view kernel = withoutFormulaGuard(cell(KernelColumn));
        if (launchKey_ && (key.empty() || key == *launchKey_) &&
            (kernel.empty() || kernel == kernel_) && cell(DescriptionColumn).empty())
            return;
        if (launchKey_)
            reading_.sink.endLaunch({});
        if (!key.empty() && key != launchKey_ && !earlierLaunches_.insert(stableHash(key)).second)
            reading_.remark(lines_, Severity::Warning, codes::kTraceOrder,
                            "this launch was left earlier; rows replay in file order, so it counts "
                            "as another launch",
                            key);
        launchKey_ = key;
        kernel_ = kernel;
        sites_.clear();

        TracedLaunch launch{.l1Bytes = number(L1BytesColumn, kMaxTracedL1Bytes)};
        if (!kernel.empty())
            launch.kernel = clipped(printable(kernel), kMaxTraceNameBytes);
        readLaunchDescription(cell(DescriptionColumn), lines_, launch);
        reading_.sink.beginLaunch(launch);
    }

    std::uint32_t instructionOf(const Request& request) {
        const std::string_view text = withoutFormulaGuard(cell(SiteColumn));
        siteKey_.assign(text.substr(0, kMaxTraceNameBytes));
        siteKey_ += static_cast<char>(request.space);
        siteKey_ += static_cast<char>(request.op);
        const auto [site, isNew] = sites_.try_emplace(siteKey_);
        if (isNew)
            site->second = reading_.sink.addInstruction(
                {{{},
                  text.empty() ? fmt::format("{} {}", nameOf(request.space), nameOf(request.op))
                               : clipped(printable(text), kMaxTraceNameBytes),
                  request.space,
                  request.op,
                  request.cacheOp,
                  request.bytes}});
        return site->second;
    }

    /// A spreadsheet labels such a row "Total" or "Grand Total". In lower case it is a site's name.
    bool isRowOfTotals() const {
        const std::string_view label = csv_.cell(0);
        return label.size() < 16 && spellingKey(label).ends_with("total") && label[0] < 'a' &&
               cell(SpaceColumn).empty() && cell(OpColumn).empty();
    }

    void readRow() {
        if (isRowOfTotals())
            return reading_.remark(
                lines_, Severity::Warning, codes::kTraceLayout,
                "this row looks like a spreadsheet's total, and is left out; if it "
                "is a request, give it a space or an op");
        Request& request = traced_.request;
        readKind(request);
        readDetailCell(cell(DetailColumn), lines_, request);
        readAddresses(request);
        if (request.mask == 0)
            return reading_.remark(lines_, Severity::Note, codes::kIdleRow,
                                   "this row has no active lane, so it is no request");
        traced_.block = number(BlockColumn, kMaxTracedIndex).value_or(0);
        traced_.warp = number(WarpColumn, kMaxTracedIndex).value_or(0);
        traced_.sm = number(SmColumn, kMaxTracedIndex);
        traced_.slot = number(SlotColumn, kMaxTracedIndex);
        traced_.barriersPassed =
            static_cast<std::uint32_t>(number(BarriersColumn, ~std::uint32_t{0}).value_or(0));
        if (traced_.warp >= kMaxWarpsPerTracedBlock)
            reading_.remark(lines_, Severity::Note, codes::kTraceLayout,
                            "a block has at most 32 warps, so this one is shown modulo 32",
                            cell(WarpColumn));
        enterLaunch();
        request.site = instructionOf(request);
        reading_.sink.serve(traced_);
    }

    LineReader& lines_;
    CsvReader csv_;
    TraceReading& reading_;
    std::vector<std::string> headings_;
    std::array<std::size_t, FirstLaneColumn + kWarpLanes> columns_{};
    std::size_t firstLaneAt_ = 0;
    bool sawShortRow_ = false;
    std::optional<std::string> launchKey_;
    std::set<std::uint64_t> earlierLaunches_; ///< Hashed, since a key may be as long as a line.
    std::string kernel_;
    std::string siteKey_;
    std::unordered_map<std::string, std::uint32_t> sites_;
    TracedRequest traced_;
};

FormatMatch testNativeCsv(const UnknownLine& line) {
    return line.nearStart && !line.afterBrace && line.csv.atHeader(isNativeHeader)
               ? FormatMatch::Certain
               : FormatMatch::No;
}

void readNativeCsv(const InputFile& file, TraceReading& reading) {
    reading.readLines(file, [&](LineReader& lines) { NativeCsvReader(lines, reading).read(); });
}

} // namespace

TraceFormat nativeCsvFormat() {
    return {testNativeCsv, readNativeCsv, TraceFormat::Content::Instructions};
}

} // namespace warpscope
