#include "model/trace/profile_builder.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/wording.h"
#include "model/trace/token_cursor.h"
#include "model/trace/trace_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr std::size_t kMaxProfileValues = 2'000'000;
constexpr std::size_t kMaxProfileNames = 100'000;
constexpr std::size_t kMaxProfileCellBytes = 64;

bool describesLaunch(std::string_view key) {
    return key == "cc" || key == "gridsize" || key == "blocksize" || key == "sms" ||
           key == "launchgridsize" || key == "launchblocksize" || key == "launchsmcount" ||
           key == "deviceattributedisplayname" || key == "deviceattributemultiprocessorcount" ||
           key.starts_with("deviceattributecomputecapability");
}

bool isMissingValue(std::string_view cell) {
    // Old versions list each instruction's value, with no total before them.
    const bool listsInstances = cell.find(';') < cell.find_first_of("({");
    const std::string key = spellingKey(cell);
    return listsInstances || key.empty() || key == "na" || key == "nan" || key == "invalid" ||
           key == "overflow";
}

} // namespace

std::size_t ProfileBuilder::addLaunch(std::string_view kernel) {
    if (profile.launches.size() == kMaxTraceLaunches)
        throw lines_.error("more launches than the limit of " + formatCount(kMaxTraceLaunches), {},
                           InputError::Kind::Limit);
    profile.launches.push_back({clipped(printable(kernel), kMaxTraceNameBytes)});
    return profile.launches.size() - 1;
}

std::size_t ProfileBuilder::launchFor(std::string_view key, std::string_view kernel) {
    const auto [known, isNew] = launchByKey_.try_emplace(
        {clipped(key, kMaxProfileCellBytes), clipped(kernel, kMaxTraceNameBytes)});
    if (isNew)
        known->second = addLaunch(kernel);
    return known->second;
}

void ProfileBuilder::setDevice(std::size_t launch, std::string_view name) {
    const std::size_t open = name.rfind(" (");
    if (open != std::string_view::npos &&
        name.find_first_not_of("0123456789)", open + 2) == name.npos)
        name = name.substr(0, open);
    profile.launches[launch].device.name = clipped(printable(name), kMaxProfileCellBytes);
}

bool ProfileBuilder::wants(std::string_view name) const {
    return wanted_(name) || describesLaunch(spellingKey(name));
}

void ProfileBuilder::noteOtherMetric(std::string_view name) {
    name = name.substr(0, kMaxTraceNameBytes);
    if (otherNames_.size() < kMaxProfileNames && !otherNames_.contains(name))
        otherNames_.emplace(name);
}

/// Only a cell with a comma is evidence, since a version such as 7.5 has its point in any locale.
void ProfileBuilder::noteNotation(std::string_view cell) {
    if (cell.find(',') != cell.npos && cell.find_first_not_of("0123456789.,%") == cell.npos)
        marksSeen_.insert(decimalMarkIn(cell));
}

void ProfileBuilder::keep(std::size_t launch, std::string_view name, std::string_view unit,
                          std::string_view text) {
    if (cells_.size() == kMaxProfileValues)
        throw lines_.error("more values than the limit of " + formatCount(cells_.size()), {},
                           InputError::Kind::Limit);
    if (!isMissingValue(text))
        cells_.push_back({launch, clipped(name, kMaxTraceNameBytes),
                          clipped(unit, kMaxProfileCellBytes), clipped(text, kMaxProfileCellBytes),
                          static_cast<int>(lines_.lineNumber())});
}

void ProfileBuilder::remark(std::string_view code, const std::string& message) {
    if (std::ranges::count(profile.diagnostics, message, &Diagnostic::message) > 0)
        return;
    profile.diagnostics.push_back(lines_.diagnostic(Severity::Warning, message));
    profile.diagnostics.back().code = code;
}

Profile ProfileBuilder::finish() {
    for (const Cell& cell : cells_)
        takeCell(cell);
    profile.otherMetrics = otherNames_.size();
    return std::move(profile);
}

std::optional<MeasuredValue> ProfileBuilder::numberIn(const Cell& cell) const {
    DecimalMark mark = decimalMarkIn(cell.text);
    // A sum of sectors or wavefronts is whole, so the point of "65.536" groups its thousands.
    const bool whole = cell.name.ends_with(".sum") && cell.text.find('.') != std::string::npos &&
                       isDecimalDigit(cell.text.back()) &&
                       (cell.unit.empty() || cell.unit == "sector" || cell.unit == "request");
    if (mark == DecimalMark::Unknown && (whole || marksSeen_.contains(DecimalMark::Comma))) {
        if (marksSeen_.contains(DecimalMark::Point) &&
            cell.text.find_first_of(".,") != std::string::npos)
            throw cellError(cell,
                            "is ambiguous, as the file has both decimal points and decimal commas");
        mark = DecimalMark::Comma;
    }
    return parseMeasuredValue(cell.text, cell.unit, mark);
}

InputError ProfileBuilder::cellError(const Cell& cell, std::string_view why) const {
    return InputError(fmt::format("{} '{}' {}", printable(cell.name), printable(cell.text), why),
                      {cell.line, 1, cell.line, 1}, InputError::Kind::Invalid, fileName_);
}

void ProfileBuilder::describeLaunch(MeasuredLaunch& launch, const std::string& key,
                                    const Cell& cell) const {
    const std::string_view text = cell.text;
    const bool isNumber = !text.starts_with('(') && !key.ends_with("displayname");
    const auto measured = isNumber ? numberIn(cell) : std::nullopt;
    const double number = std::clamp(measured ? measured->value : 0, 0.0, 0x1p62);
    const std::optional<Dim3> shape = text.starts_with('(') ? parseGridShape(text) : std::nullopt;
    const std::uint64_t count = shape ? shape->count() : static_cast<std::uint64_t>(number);
    const auto tenths = static_cast<int>(std::lround(10 * std::min(number, 999.0)));
    DeviceFacts& device = launch.device;
    if (key.ends_with("gridsize")) {
        launch.blocks = count;
        launch.grid = shape ? shape : launch.grid;
    } else if (key.ends_with("blocksize")) {
        launch.threadsPerBlock = count;
        launch.block = shape ? shape : launch.block;
    } else if (key.ends_with("displayname")) {
        device.name = printable(text);
    } else if (key == "sms" || key.ends_with("count")) {
        device.smCount = tenths / 10;
    } else if (key == "cc") {
        device.computeCapability = tenths;
    } else if (key.ends_with("major")) {
        device.computeCapability = tenths + device.computeCapability % 10;
    } else if (key.ends_with("minor")) {
        device.computeCapability = device.computeCapability / 10 * 10 + tenths / 10;
    }
}

void ProfileBuilder::takeCell(const Cell& cell) {
    MeasuredLaunch& launch = profile.launches[cell.launch];
    if (const std::string key = spellingKey(cell.name); describesLaunch(key))
        return describeLaunch(launch, key, cell);
    std::optional<MeasuredValue> measured = numberIn(cell);
    if (!measured)
        throw cellError(cell, "is not a number");
    measured->name = printable(cell.name);
    const auto isSame = [&](const MeasuredValue& earlier) {
        return spellingKey(earlier.name) == spellingKey(measured->name);
    };
    if (std::ranges::none_of(launch.values, isSame))
        launch.values.push_back(std::move(*measured));
}

} // namespace warpscope
