#include "model/trace/profiler_csv.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/trace/profiler_number.h"
#include "model/trace/recognition.h"
#include "model/trace/token_cursor.h"
#include "model/trace/trace_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

namespace warpscope {
namespace {

constexpr std::size_t kMaxProfileValues = 2'000'000;
constexpr std::size_t kMaxProfileNames = 100'000;
constexpr std::size_t kMaxProfileCellBytes = 64;

bool describesLaunch(std::string_view key) {
    return key == "cc" || key == "gridsize" || key == "blocksize" || key == "launchgridsize" ||
           key == "launchblocksize" || key == "deviceattributedisplayname" ||
           key.starts_with("deviceattributecomputecapability");
}

bool isMissingValue(std::string_view cell) {
    const std::string key = spellingKey(cell);
    return key.empty() || key == "na" || key == "nan" || key == "invalid" || key == "overflow";
}

/// How numbers are written shows only in the file as a whole, so cells are kept until its end.
struct ProfileCell {
    std::size_t launch = 0;
    std::string name;
    std::string unit;
    std::string text;
    int line = 0;
};

class ProfileReader {
public:
    ProfileReader(const InputFile& file, const std::function<bool(std::string_view)>& wanted)
        : name_(file.name), lines_(file, {}), csv_(lines_), wanted_(wanted) {}

    Profile read() {
        do {
            if (!lines_.next())
                throw InputError("this is not CSV from Nsight Compute or nvprof: no header has the "
                                 "columns ID and Kernel Name, or Device and Kernel",
                                 {}, InputError::Kind::Invalid, name_);
        } while (!csv_.atHeader(isProfilerHeader));
        readHeader();
        while (csv_.nextRow())
            readRow();
        for (const ProfileCell& cell : cells_)
            takeCell(cell);
        profile_.otherMetrics = otherNames_.size();
        return std::move(profile_);
    }

private:
    void readHeader() {
        const CsvCells& cells = csv_.cells();
        headings_.assign(cells.begin(), cells.end());
        id_ = findColumn(cells, "id");
        const bool nvprof = id_ == kNoColumn;
        profile_.profiler = nvprof ? "nvprof" : "Nsight Compute";
        kernel_ = findColumn(cells, nvprof ? "kernel" : "kernelname");
        device_ = nvprof ? findColumn(cells, "device") : kNoColumn;
        metricName_ = findColumn(cells, "metricname");
        metricUnit_ = findColumn(cells, "metricunit");
        metricValue_ = findColumn(cells, nvprof ? "avg" : "metricvalue");
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const bool isMetric = metricName_ == kNoColumn && column != id_ && column != kernel_;
            if (describesLaunch(spellingKey(cells[column])) ||
                (isMetric && isWanted(cells[column])))
                keptColumns_.push_back(column);
        }
    }

    bool isWanted(std::string_view name) {
        if (wanted_(name))
            return true;
        const bool isMetric = metricName_ != kNoColumn || name.find('_') != name.npos;
        if (isMetric && otherNames_.size() < kMaxProfileNames)
            otherNames_.insert(std::hash<std::string_view>()(name));
        return false;
    }

    void readRow() {
        const CsvCells& cells = csv_.cells();
        const std::size_t needed = metricName_ == kNoColumn ? headings_.size() : metricValue_ + 1;
        if (csv_.endsInQuote() || (lines_.unterminated() && cells.size() < needed)) {
            profile_.diagnostics.push_back(lines_.diagnostic(
                Severity::Warning, "the file is cut off in this line, and was read up to it"));
            profile_.diagnostics.back().code = codes::kCutOffProfile;
            return;
        }
        if (csv_.cell(kernel_).empty() && profile_.launches.empty() && cells.size() > 1)
            units_.assign(cells.begin(), cells.end());
        if (csv_.cell(kernel_).empty() || csv_.cell(kernel_) == headings_[kernel_] ||
            cells[0].starts_with("=="))
            return;

        noteDecimalMarks();
        const std::size_t launchesBefore = profile_.launches.size();
        const std::size_t launch = launchOfRow();
        if (launch == launchesBefore) {
            for (const std::size_t column : keptColumns_)
                keep(launch, headings_[column], column < units_.size() ? units_[column] : "",
                     csv_.cell(column));
        }
        if (const std::string_view name = csv_.cell(metricName_); !name.empty() && isWanted(name))
            keep(launch, name, csv_.cell(metricUnit_), csv_.cell(metricValue_));
    }

    /// Only cells with a comma tell, since a version such as 7.5 has its point in any locale.
    void noteDecimalMarks() {
        for (const std::string_view cell : csv_.cells()) {
            if (cell.find(',') != cell.npos && cell.find_first_not_of("0123456789.,%") == cell.npos)
                marksSeen_.insert(decimalMarkIn(cell));
        }
    }

    std::optional<MeasuredValue> numberIn(const ProfileCell& cell) const {
        DecimalMark mark = decimalMarkIn(cell.text);
        if (mark == DecimalMark::Unknown && marksSeen_.contains(DecimalMark::Comma)) {
            if (marksSeen_.contains(DecimalMark::Point) &&
                cell.text.find_first_of(".,") != std::string::npos)
                throw cellError(
                    cell, "is ambiguous, as the file has both decimal points and decimal commas");
            mark = DecimalMark::Comma;
        }
        return parseMeasuredValue(cell.text, cell.unit, mark);
    }

    InputError cellError(const ProfileCell& cell, std::string_view why) const {
        return InputError(
            fmt::format("{} '{}' {}", printable(cell.name), printable(cell.text), why),
            {cell.line, 1, cell.line, 1}, InputError::Kind::Invalid, name_);
    }

    /// A launch has one row, or on a page that lists metrics downwards a row for each.
    std::size_t launchOfRow() {
        const std::string kernel = clipped(printable(csv_.cell(kernel_)), kMaxTraceNameBytes);
        std::size_t launch = profile_.launches.size();
        if (metricName_ != kNoColumn)
            launch =
                launchByKey_
                    .try_emplace({clipped(csv_.cell(id_), kMaxProfileCellBytes), kernel}, launch)
                    .first->second;
        if (launch == kMaxTraceLaunches)
            throw lines_.error("more launches than the limit of " + formatCount(launch), {},
                               InputError::Kind::Limit);
        if (launch == profile_.launches.size())
            profile_.launches.push_back(
                {kernel, clipped(printable(csv_.cell(device_)), kMaxProfileCellBytes)});
        return launch;
    }

    void keep(std::size_t launch, std::string_view name, std::string_view unit,
              std::string_view text) {
        if (cells_.size() == kMaxProfileValues)
            throw lines_.error("more values than the limit of " + formatCount(cells_.size()), {},
                               InputError::Kind::Limit);
        if (!isMissingValue(text))
            cells_.push_back(
                {launch, clipped(name, kMaxTraceNameBytes), clipped(unit, kMaxProfileCellBytes),
                 clipped(text, kMaxProfileCellBytes), static_cast<int>(lines_.lineNumber())});
    }

    void describeLaunch(MeasuredLaunch& launch, const std::string& key,
                        const ProfileCell& cell) const {
        const std::string_view text = cell.text;
        const bool isNumber = !text.starts_with('(') && !key.ends_with("displayname");
        const auto measured = isNumber ? numberIn(cell) : std::nullopt;
        const double number = std::clamp(measured ? measured->value : 0, 0.0, 0x1p62);
        const std::optional<Dim3> shape = text.starts_with('(') ? parseTriple(text) : std::nullopt;
        const std::uint64_t count = shape ? shape->count() : static_cast<std::uint64_t>(number);
        const auto tenths = static_cast<int>(std::lround(10 * std::min(number, 999.0)));
        if (key.ends_with("gridsize"))
            launch.blocks = count;
        else if (key.ends_with("blocksize"))
            launch.threadsPerBlock = count;
        else if (key.ends_with("displayname"))
            launch.device = printable(text);
        else if (key == "cc")
            launch.computeCapability = tenths;
        else if (key.ends_with("major"))
            launch.computeCapability = tenths + launch.computeCapability % 10;
        else if (key.ends_with("minor"))
            launch.computeCapability = launch.computeCapability / 10 * 10 + tenths / 10;
    }

    void takeCell(const ProfileCell& cell) {
        MeasuredLaunch& launch = profile_.launches[cell.launch];
        if (const std::string key = spellingKey(cell.name); describesLaunch(key))
            return describeLaunch(launch, key, cell);
        std::optional<MeasuredValue> measured = numberIn(cell);
        if (!measured)
            throw cellError(cell, "is not a number");
        measured->name = printable(cell.name);
        if (std::ranges::count(launch.values, measured->name, &MeasuredValue::name) == 0)
            launch.values.push_back(std::move(*measured));
    }

    std::string name_;
    LineReader lines_;
    CsvReader csv_;
    const std::function<bool(std::string_view)>& wanted_;
    std::vector<std::string> headings_;
    std::vector<std::string> units_;
    std::vector<std::size_t> keptColumns_;
    std::size_t id_ = kNoColumn;
    std::size_t kernel_ = kNoColumn;
    std::size_t device_ = kNoColumn;
    std::size_t metricName_ = kNoColumn;
    std::size_t metricUnit_ = kNoColumn;
    std::size_t metricValue_ = kNoColumn;
    std::set<DecimalMark> marksSeen_;
    std::map<std::pair<std::string, std::string>, std::size_t> launchByKey_;
    std::unordered_set<std::size_t> otherNames_;
    std::vector<ProfileCell> cells_;
    Profile profile_;
};

} // namespace

Profile readProfile(const InputFile& file, const std::function<bool(std::string_view)>& wanted) {
    return ProfileReader(file, wanted).read();
}

} // namespace warpscope
