// The output of NVBit's mem_trace tool, amid whatever the traced program printed. Its lines are
// fields between " - ". It has no PCs and no masks, and its warps are the hardware's slots.

#include "model/base/characters.h"
#include "model/base/csv.h"
#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/trace/kernel_name.h"
#include "model/trace/left_out.h"
#include "model/trace/sass_opcode.h"
#include "model/trace/token_cursor.h"
#include "model/trace/trace_limits.h"
#include "model/trace/trace_reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace warpscope {
namespace {

constexpr std::string_view kFieldSeparator = " - ";

bool followedByDigit(std::string_view line, std::string_view part) {
    const std::size_t at = line.find(part);
    return at != std::string_view::npos &&
           line.substr(at + part.size()).find_first_of("0123456789") == 0;
}

/// A record or a launch line. mem_trace's own source has the same words, but no numbers.
bool isMemTraceLine(std::string_view line) {
    return (followedByDigit(line, "CTA ") && followedByDigit(line, " - warp ")) ||
           (followedByDigit(line, " - grid size ") && followedByDigit(line, " - block size "));
}

std::string_view takeField(std::string_view& rest) {
    const std::string_view field = rest.substr(0, rest.find(kFieldSeparator));
    rest.remove_prefix(std::min(field.size() + kFieldSeparator.size(), rest.size()));
    return field;
}

/// What follows the label, up to the next separator.
std::string_view labelledField(std::string_view line, std::string_view label) {
    const std::size_t at = line.rfind(label);
    line.remove_prefix(at == std::string_view::npos ? line.size() : at + label.size());
    return takeField(line);
}

std::optional<std::uint64_t> labelledNumber(std::string_view line, std::string_view label) {
    return TokenCursor(labelledField(line, label)).decimal();
}

struct MemTraceRecord {
    std::uint64_t context = 0;
    std::optional<std::uint64_t> launchId; ///< The old format has none.
    Dim3 block;
    std::uint64_t slot = 0;
    std::string_view opcode;
};

bool parseMemTraceAddresses(std::string_view text, Request& request) {
    constexpr std::size_t kAddressCharacters = 18;
    TokenCursor cursor(text);
    request.mask = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        const std::optional<std::uint64_t> address = cursor.hexadecimal();
        if (!address)
            return false;
        request.addresses[lane] = *address;
        request.mask |= LaneMask{*address != 0} << lane;
    }
    // An inactive lane reads 0, and so does offset 0 of shared memory. Some lane was active.
    request.mask = std::max<LaneMask>(request.mask, 1);
    return !cursor.rest().empty() || cursor.lastWord().size() >= kAddressCharacters ||
           cursor.lastWord().size() >= TokenCursor(text).word().size();
}

/// Nothing if the record is damaged. People add fields of their own, which are passed over.
std::optional<MemTraceRecord> parseMemTraceRecord(std::string_view line, std::size_t blockAt,
                                                  Request& request) {
    const std::string_view head = line.substr(0, blockAt);
    std::string_view rest = line.substr(blockAt);
    const std::optional<Dim3> block = parseTriple(labelledField(takeField(rest), "CTA "));
    std::optional<std::uint64_t> slot;
    std::string_view opcode;
    while (!rest.empty() && !rest.starts_with("0x")) {
        const std::string_view field = takeField(rest);
        if (field.starts_with("warp "))
            slot = labelledNumber(field, "warp ");
        else if (opcode.empty() && field.find(' ') == std::string_view::npos)
            opcode = field;
    }
    if (!block || !slot || opcode.empty() || !parseMemTraceAddresses(rest, request))
        return std::nullopt;
    return MemTraceRecord{TokenCursor(labelledField(head, "CTX ")).hexadecimal().value_or(0),
                          labelledNumber(head, "grid_launch_id "), *block, *slot, opcode};
}

TracedLaunch parseMemTraceLaunch(std::string_view line) {
    const std::string_view name = labelledField(line, "Kernel name ");
    const auto numberUpTo = [&](std::string_view label, std::uint64_t most) {
        return std::min(labelledNumber(line, label).value_or(0), most);
    };
    return {.kernel = readableKernelName(name.empty() ? labelledField(line, "Kernel ") : name),
            .grid = parseGridShape(labelledField(line, " - grid size ")),
            .block = parseBlockShape(labelledField(line, " - block size ")),
            .sharedBytes = numberUpTo(" - shmem ", kAddressWindowBytes),
            .registers = static_cast<int>(numberUpTo(" - nregs ", kMaxTracedRegisters))};
}

class MemTraceReader {
public:
    MemTraceReader(LineReader& lines, TraceReading& reading) : lines_(lines), reading_(reading) {}

    void read() {
        while (lines_.next()) {
            const std::string_view line = lines_.line();
            const std::size_t blockAt = line.substr(0, line.find(" - warp ")).rfind("CTA ");
            if (blockAt != std::string_view::npos && isMemTraceLine(line))
                readRecord(blockAt);
            else if (lines_.unterminated() && (lines_.cutOff() || startsLikeRecord(line)))
                reading_.remarkCutOff(lines_);
            else
                readOtherLine(withPlainPunctuation(line));
        }
        if (nullRecords_ > 0 && addressedRecords_ == 0)
            remarkOnNullAddresses(reading_, lines_);
        beginAnnouncedBefore(announced_.end());
        if (launch_)
            reading_.sink.endLaunch({});
    }

private:
    using LaunchKey = std::pair<std::uint64_t, std::uint64_t>; ///< The context and the id.

    struct Block {
        std::uint64_t index = 0;
        std::vector<std::uint64_t> slots; ///< Of its warps, in the order of their first requests.
    };

    struct Launch {
        TracedLaunch traced;
        std::map<std::string, SassInstruction, std::less<>> byOpcode;
        std::map<std::array<std::uint64_t, 3>, Block> blocks;
        std::uint64_t blockIndexEnd = 0;
        bool oneRowOfBlocks = true;
    };

    static bool startsLikeRecord(std::string_view line) {
        constexpr std::string_view kMark = "MEMTRACE: CTX";
        return kMark.starts_with(line) || line.starts_with(kMark) || line.starts_with("CTA");
    }

    void remarkDamaged() {
        reading_.remark(lines_, Severity::Warning, codes::kUncountedRecord,
                        "this record is damaged and is left out: it needs a CTA, a warp, an opcode "
                        "and 32 addresses (did the program print into it?)");
    }

    void beginLaunch(TracedLaunch traced) {
        if (launch_)
            reading_.sink.endLaunch({});
        launch_ = Launch{std::move(traced)};
        reading_.sink.beginLaunch(launch_->traced);
    }

    /// Launches that made no request still count.
    void beginAnnouncedBefore(std::map<std::uint64_t, TracedLaunch>::iterator end) {
        while (announced_.begin() != end)
            beginLaunch(std::move(announced_.extract(announced_.begin()).mapped()));
    }

    /// A launch, a damaged record, or the traced program's own output. A web page may have changed
    /// the spaces and dashes of the first two, so `line` has plain ones.
    void readOtherLine(std::string_view line) {
        if (isMemTraceLine(line) && !followedByDigit(line, " - warp "))
            readLaunchLine(line);
        else if (isMemTraceLine(line) || line.find(" - grid_launch_id ") != std::string_view::npos)
            remarkDamaged();
    }

    /// The tool prints records from another thread, so a launch line may come before the last
    /// records of the launch before it.
    void readLaunchLine(std::string_view line) {
        const std::optional<std::uint64_t> id = labelledNumber(line, " - grid launch id ");
        if (!id)
            return beginLaunch(parseMemTraceLaunch(line));
        if (announced_.contains(*id) || announced_.size() >= kMaxTraceLaunches)
            beginAnnouncedBefore(announced_.end());
        // NVBit 1.5.5 counts launch lines from 1 and records from 0.
        if (!idsAhead_)
            idsAhead_ = *id == 1;
        announced_.emplace(*id, parseMemTraceLaunch(line));
    }

    void enterLaunchOf(const MemTraceRecord& record) {
        const LaunchKey key{record.context, record.launchId.value_or(0)};
        if (launch_ && (!record.launchId || key == currentKey_))
            return;
        auto found = announced_.find(key.second + (idsAhead_ == true ? 1 : 0));
        if (found == announced_.end() && keys_.empty()) {
            idsAhead_ = idsAhead_ != true && announced_.contains(key.second + 1);
            found = announced_.find(key.second + (*idsAhead_ ? 1 : 0));
        }
        if (!keys_.insert(key).second && found == announced_.end())
            return reading_.remark(lines_, Severity::Warning, codes::kTraceOrder,
                                   "launches overlap here, and their records are replayed as part "
                                   "of the latest one");
        currentKey_ = key;
        if (found == announced_.end())
            beginLaunch({.kernel = fmt::format("launch_{}", key.second)});
        else
            beginAnnouncedBefore(std::next(found));
    }

    /// Without a launch line the grid is unknown, and past its first row blocks count as they come.
    std::uint64_t indexOfNewBlock(const Dim3& block) {
        Launch& launch = *launch_;
        launch.oneRowOfBlocks = launch.oneRowOfBlocks && block.y == 0 && block.z == 0;
        const auto known =
            launch.traced.grid ? linearBlockIndex(block, *launch.traced.grid) : std::nullopt;
        const std::uint64_t index =
            known.value_or(launch.oneRowOfBlocks ? block.x : launch.blockIndexEnd);
        launch.blockIndexEnd = std::max(launch.blockIndexEnd, index + 1);
        return index;
    }

    void placeWarp(const MemTraceRecord& record) {
        if (launch_->blocks.size() > kMaxRememberedBlocks)
            launch_->blocks.clear();
        const auto [entry, isNew] =
            launch_->blocks.try_emplace({record.block.x, record.block.y, record.block.z});
        Block& block = entry->second;
        if (isNew)
            block.index = indexOfNewBlock(record.block);
        const std::size_t warp = std::ranges::find(block.slots, record.slot) - block.slots.begin();
        if (warp == block.slots.size() && warp < kMaxWarpsPerTracedBlock)
            block.slots.push_back(record.slot);
        const std::uint64_t threads = launch_->traced.block.value_or(Dim3{1024}).count();
        traced_.block = block.index;
        traced_.warp = warp % dividedUp(threads, kWarpLanes);
    }

    SassInstruction* knownInstruction(std::string_view opcode) {
        auto found = launch_->byOpcode.find(opcode);
        if (found == launch_->byOpcode.end()) {
            const std::optional<MemoryOpcode> decoded = decodeMemoryOpcode(opcode);
            if (!decoded || opcode.size() > kMaxTraceNameBytes)
                return nullptr;
            found = launch_->byOpcode
                        .emplace(opcode, SassInstruction(*decoded, printable(opcode), false))
                        .first;
        }
        return &found->second;
    }

    void readRecord(std::size_t blockAt) {
        const auto record = parseMemTraceRecord(lines_.line(), blockAt, traced_.request);
        if (lines_.unterminated() && (!record || lines_.cutOff()))
            return reading_.remarkCutOff(lines_);
        if (!record)
            return remarkDamaged();
        enterLaunchOf(*record);
        SassInstruction* instruction = knownInstruction(record->opcode);
        if (instruction == nullptr)
            return remarkOnLeftOut(reading_, lines_, record->opcode, true);
        placeWarp(*record);
        instruction->complete(traced_.request, {}, reading_.sink);
        // An instruction that no lane ran reads as all zeros too, so one such record tells nothing.
        if (traced_.request.space == Space::Global)
            ++(isAtNull(traced_.request) ? nullRecords_ : addressedRecords_);
        reading_.sink.serve(traced_);
    }

    LineReader& lines_;
    TraceReading& reading_;
    std::map<std::uint64_t, TracedLaunch> announced_; ///< By the id in their launch line.
    std::optional<bool> idsAhead_; ///< Whether a launch line's id is one more than its records'.
    std::set<LaunchKey> keys_;
    std::optional<LaunchKey> currentKey_;
    std::optional<Launch> launch_;
    TracedRequest traced_;
    std::uint64_t nullRecords_ = 0; ///< These two count global accesses.
    std::uint64_t addressedRecords_ = 0;
};

FormatMatch testMemTrace(const UnknownLine& line) {
    return isMemTraceLine(line.text) ? FormatMatch::Certain : FormatMatch::No;
}

void readMemTrace(const InputFile& file, TraceReading& reading) {
    reading.readLines(file, [&](LineReader& lines) { MemTraceReader(lines, reading).read(); });
}

} // namespace

TraceFormat memTraceFormat() {
    return {testMemTrace, readMemTrace, TraceFormat::Content::Opcodes};
}

} // namespace warpscope
