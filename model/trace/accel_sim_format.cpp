// A header, and then either the instructions of all warps as they ran (.trace), or each block's and
// warp's apart (.traceg). Several such files may follow each other in one stream.

#include "model/trace/accel_sim_format.h"

#include "model/base/characters.h"
#include "model/base/csv.h"
#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/trace/accel_sim_header.h"
#include "model/trace/accel_sim_line.h"
#include "model/trace/left_out.h"
#include "model/trace/sass_transfers.h"
#include "model/trace/trace_limits.h"
#include "model/trace/trace_reading.h"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

namespace warpscope {
namespace {

int flopsPerLane(std::string_view name) {
    if (!name.starts_with('F') && !name.starts_with('D'))
        return 0;
    const std::string_view operation = name.substr(1, 3);
    return operation == "FMA" ? 2 : operation == "ADD" || operation == "MUL" ? 1 : 0;
}

/// BAR.ARV arrives without waiting.
bool waitsAtBarrier(std::string_view opcode) {
    return opcode.starts_with("BAR") && opcodeName(opcode) == "BAR" &&
           !opcode.starts_with("BAR.ARV");
}

bool isAccelSimLine(std::string_view line) {
    return line.starts_with("-kernel name =") || line.starts_with("-grid dim =") ||
           line.starts_with("#BEGIN_TB");
}

class AccelSimReader {
public:
    AccelSimReader(LineReader& lines, TraceReading& reading) : lines_(lines), reading_(reading) {}

    void read() {
        do
            advance();
        while (kind_ != Line::End && !isAccelSimLine(trimmedCell(lines_.line())));
        if (kind_ == Line::End)
            throw lines_.error("there is no Accel-Sim header, with lines such as -kernel name");
        while (kind_ != Line::End)
            readLaunch();
    }

private:
    enum class Line { End, Header, BeginBlock, EndBlock, Block, Cluster, Warp, Count, Instruction };

    struct Launch {
        AccelSimHeader header;
        int warpsPerBlock = 1;
        std::optional<AccelSimLayout> layout;
        std::unordered_multimap<std::uint64_t, std::pair<std::string, SassInstruction>> byPc;
        std::unordered_map<std::string, std::uint32_t> transfers; ///< Their numbers, by their text.
        TracedWork work;
        std::uint64_t blocks = 0;
    };

    static std::optional<Line> kindOf(std::string_view line) {
        if (line.empty())
            return std::nullopt;
        if (line[0] >= '0' && line[0] <= '9')
            return Line::Instruction;
        if (line[0] == '#')
            return line == "#BEGIN_TB" ? std::optional(Line::BeginBlock)
                   : line == "#END_TB" ? std::optional(Line::EndBlock)
                                       : std::nullopt;
        return line[0] == '-'                     ? Line::Header
               : line.starts_with("thread block") ? Line::Block
               : line.starts_with("cluster")      ? Line::Cluster
               : line.starts_with("warp")         ? Line::Warp
               : line.starts_with("insts")        ? Line::Count
                                                  : Line::Instruction;
    }

    /// The tracer ends each instruction with a space, so a last line without one has lost digits.
    bool lastLineIsWhole() {
        if (kind_ != Line::Instruction || lines_.cutOff())
            return kind_ == Line::EndBlock;
        try {
            parseInstruction(lines_, launch_.layout ? *launch_.layout : layoutOfInstruction(lines_),
                             traced_.request.addresses);
            return !spaceEndsLines_ || lines_.line().ends_with(' ');
        } catch (const InputError&) {
            return false;
        }
    }

    void advance() {
        std::optional<Line> kind;
        while (!kind)
            kind = lines_.next() ? kindOf(trimmedCell(lines_.line())) : Line::End;
        kind_ = *kind;
        if (kind_ == Line::Instruction && lines_.line().starts_with('\0'))
            throw lines_.error("this is a .tracez file that was compressed again or saved as text; "
                               "open it as the tracer wrote it");
        if (kind_ != Line::End && lines_.unterminated() && !lastLineIsWhole()) {
            reading_.remarkCutOff(lines_);
            cutOff_ = true;
            kind_ = Line::End;
        }
        if (kind_ == Line::Instruction)
            spaceEndsLines_ = lines_.line().ends_with(' ');
    }

    void readLaunch() {
        launch_ = {};
        const TracedLaunch& launch = launch_.header.launch;
        for (; kind_ == Line::Header; advance()) {
            if (launch.grid && launch.block && lines_.line().starts_with("-kernel name"))
                break;
            readHeaderLine(lines_, launch_.header);
        }
        if (cutOff_ && !launch.block)
            return;
        if (!launch.grid || !launch.block)
            throw lines_.error("the header above lacks its -grid dim or -block dim line");
        launch_.warpsPerBlock = static_cast<int>(dividedUp(launch.block->count(), kWarpLanes));

        reading_.sink.beginLaunch(launch);
        if (kind_ == Line::Instruction)
            readInterleaved();
        else
            readGrouped();
        reading_.sink.endLaunch(launch_.work);
    }

    std::uint64_t checkedBlock(const std::optional<Dim3>& block) const {
        const Dim3& grid = *launch_.header.launch.grid;
        const auto index = block ? linearBlockIndex(*block, grid) : std::nullopt;
        if (!index)
            throw lines_.error(fmt::format("expected a block of the header's grid, ({},{},{})",
                                           grid.x, grid.y, grid.z));
        return *index;
    }

    int checkedWarp(std::optional<std::uint64_t> warp) const {
        if (!warp || *warp >= static_cast<std::uint64_t>(launch_.warpsPerBlock))
            throw lines_.error(
                fmt::format("expected a warp from 0 to {}, by the header's block size",
                            launch_.warpsPerBlock - 1));
        return static_cast<int>(*warp);
    }

    std::string siteText() const {
        std::string text = fmt::format("{:04x} {}", instruction_.pc,
                                       printable(clipped(instruction_.opcode, kMaxTraceNameBytes)));
        if (instruction_.sourceLine != 0)
            text += fmt::format(" (line {})", instruction_.sourceLine);
        return text;
    }

    SassInstruction* knownInstruction() {
        const auto [first, last] = launch_.byPc.equal_range(instruction_.pc);
        for (auto each = first; each != last; ++each) {
            if (each->second.first == instruction_.opcode)
                return &each->second.second;
        }
        const std::optional<MemoryOpcode> opcode = decodeMemoryOpcode(instruction_.opcode);
        if (!opcode)
            return nullptr;
        // Each device function counts its PCs from zero, but few opcodes can share one.
        if (std::distance(first, last) >= kMaxOpcodesAtOnePc)
            throw lines_.error("too many different instructions have this PC", instruction_.opcode,
                               InputError::Kind::Limit);
        const auto added = launch_.byPc.emplace(
            instruction_.pc, std::pair(std::string(instruction_.opcode),
                                       SassInstruction(*opcode, siteText(), true)));
        return &added->second.second;
    }

    /// False for a line that only looks like an instruction.
    bool parseLine() {
        if (marksSpinLoop(lines_.line())) {
            reading_.remark(lines_, Severity::Note, codes::kTraceExcerpt,
                            "the tracer kept only the first turns of loops that wait");
            return false;
        }
        if (!launch_.layout)
            launch_.layout = layoutOfInstruction(lines_);
        instruction_ = parseInstruction(lines_, *launch_.layout, traced_.request.addresses);
        ++launch_.work.warpInstructions;
        return true;
    }

    /// Calls `emit` each time that traced_ holds a request. Returns whether the warp then waits at
    /// a barrier.
    bool runInstruction(const auto& emit) {
        const std::string_view opcode = instruction_.opcode;
        if (instruction_.mask == 0)
            return false;
        if (instruction_.hasAddresses) {
            if (makeLaneRequest())
                emit();
            return false;
        }
        if (!instruction_.copyFields.empty() && makeCopyRequest()) {
            emit();
            return false;
        }
        if (isGmma(opcode) && emitOperands(emit))
            return false;
        launch_.work.flops += flopsPerLane(opcode) * std::popcount(instruction_.mask);
        remarkOnLeftOut(reading_, lines_, opcode, false);
        return waitsAtBarrier(opcode);
    }

    bool makeLaneRequest() {
        SassInstruction* known = knownInstruction();
        if (known == nullptr) {
            remarkOnLeftOut(reading_, lines_, instruction_.opcode, true);
            return false;
        }
        traced_.request.mask = instruction_.mask;
        known->complete(traced_.request, launch_.header.windows, reading_.sink);
        if (isAtNull(traced_.request))
            remarkOnNullAddresses(reading_, lines_);
        return true;
    }

    bool makeCopyRequest() {
        const std::optional<Op> op = bulkOpOf(instruction_.opcode);
        if (!op)
            return false;
        const AccelSimCopy copy = parseCopy(lines_, instruction_.copyFields);
        std::optional<Box> box =
            boxOfElements(copy.addresses, copy.elementBytes, copy.outsideBytes);
        if (!box)
            return false;
        box->receivers = copy.receivers;
        makeTransfer({{}, siteText(), Space::Bulk, *op, CacheOp::Default, box->elementBytes},
                     copy.addresses.empty() ? 0 : copy.addresses.front(), {*box});
        return true;
    }

    bool emitOperands(const auto& emit) {
        const std::vector<MatrixOperand> operands = operandsOfGmma(
            instruction_.opcode, instruction_.sourceRegisters, static_cast<int>(traced_.warp));
        for (const MatrixOperand& operand : operands) {
            makeTransfer({{},
                          siteText() + (operand.isA ? " A" : " B"),
                          Space::Tensor,
                          Op::Load,
                          CacheOp::Default,
                          operand.elementBytes},
                         0, {operand});
            emit();
        }
        if (!operands.empty())
            reading_.remark(lines_, Severity::Note, codes::kTraceLayout,
                            "the tracer gives no addresses for a tensor core's operands, so they "
                            "are counted by their shapes and shown at address 0",
                            instruction_.opcode);
        return !operands.empty();
    }

    /// Makes traced_ the request for a box or an operand, with the first active lane as its only
    /// one.
    void makeTransfer(const Site& site, std::uint64_t address, const RequestDetail& detail) {
        const auto [known, isNew] = launch_.transfers.try_emplace(site.text);
        if (isNew)
            known->second = reading_.sink.addInstruction({site});
        const int lane = std::countr_zero(instruction_.mask);
        Request& request = traced_.request;
        request = {known->second,
                   site.space,
                   site.op,
                   site.cacheOp,
                   static_cast<std::uint8_t>(site.bytes),
                   LaneMask{1} << lane};
        request.addresses[lane] = address;
        request.detail = std::make_shared<const RequestDetail>(detail);
    }

    void readInterleaved() {
        std::unordered_map<std::uint64_t, std::array<std::uint32_t, kMaxWarpsPerTracedBlock>>
            barriersByBlock;
        const auto serve = [&] {
            const auto passed = barriersByBlock.find(traced_.block);
            traced_.barriersPassed =
                passed == barriersByBlock.end() ? 0 : passed->second[traced_.warp];
            traced_.sm = launch_.layout->namesSm ? std::optional(instruction_.sm) : std::nullopt;
            traced_.slot = traced_.sm ? std::optional(instruction_.slot) : std::nullopt;
            reading_.sink.serve(traced_);
        };
        for (; kind_ == Line::Instruction; advance()) {
            if (!parseLine())
                continue;
            if (!launch_.layout->namesWarp)
                throw lines_.error("this instruction names no block and warp, and no #BEGIN_TB "
                                   "comes before it");
            traced_.block = checkedBlock(instruction_.block);
            traced_.warp = checkedWarp(instruction_.warp);
            launch_.header.windows.ownRank = instruction_.clusterRank;
            if (!runInstruction(serve))
                continue;
            if (barriersByBlock.size() > kMaxRememberedBlocks)
                barriersByBlock.clear();
            ++barriersByBlock[traced_.block][traced_.warp];
            launch_.work.barriers += traced_.warp == 0 ? 1 : 0;
        }
        if (kind_ != Line::End && kind_ != Line::Header)
            throw lines_.error("a line of a grouped trace cannot follow interleaved instructions");
    }

    void readGrouped() {
        PageStore pages(reading_.files);
        reading_.sink.schedule(
            launch_.warpsPerBlock, [this](std::span<WarpQueue> warps) { return readBlock(warps); },
            pages);
        const std::uint64_t blocks = launch_.header.launch.grid->count();
        if (launch_.blocks < blocks && !cutOff_)
            reading_.remark(lines_, Severity::Note, codes::kTraceExcerpt,
                            fmt::format("the trace holds {} of the launch's {}",
                                        formatCount(launch_.blocks), counted(blocks, "block")));
    }

    /// False if the trace has ended instead.
    bool at(Line kind, const char* expected) {
        if (kind_ == Line::End && !std::exchange(cutOff_, true))
            reading_.remark(lines_, Severity::Warning, codes::kUncountedTail,
                            "the trace is cut off inside a block, and was read up to here");
        if (kind_ != kind && kind_ != Line::End)
            throw lines_.error(fmt::format("expected {}", expected));
        return kind_ == kind;
    }

    std::string_view lineValue() const { return keyAndValue(lines_.line()).second; }

    std::optional<std::uint64_t> readBlock(std::span<WarpQueue> warps) {
        if (kind_ == Line::End || kind_ == Line::Header || !at(Line::BeginBlock, "#BEGIN_TB"))
            return std::nullopt;
        advance();
        if (!at(Line::Block, "'thread block = x,y,z'"))
            return std::nullopt;
        const std::uint64_t block = checkedBlock(parseTriple(lineValue()));
        ++launch_.blocks;
        for (advance(); kind_ == Line::Cluster; advance()) {
            if (keyAndValue(lines_.line()).first == "cluster rank")
                launch_.header.windows.ownRank = TokenCursor(lineValue()).decimal();
        }
        while (kind_ == Line::Warp) {
            traced_.warp = checkedWarp(TokenCursor(lineValue()).decimal());
            readWarp(warps[traced_.warp]);
        }
        if (at(Line::EndBlock, "'warp = n' or #END_TB"))
            advance();
        return block;
    }

    void readWarp(WarpQueue& queue) {
        advance();
        if (!at(Line::Count, "'insts = n'"))
            return;
        const std::optional<std::uint64_t> announced = TokenCursor(lineValue()).decimal();
        std::uint64_t found = 0;
        for (advance(); kind_ == Line::Instruction; advance(), ++found) {
            if (parseLine() && runInstruction([&] { queue.push(traced_.request); }))
                queue.pushBarrier();
        }
        if (found != announced && kind_ != Line::End)
            reading_.remark(lines_, Severity::Warning,
                            found < announced ? codes::kUncountedRecord : codes::kTraceLayout,
                            "the warp above has another number of instructions than its 'insts' "
                            "line says, so the trace may be damaged");
    }

    LineReader& lines_;
    TraceReading& reading_;
    Line kind_ = Line::End;
    bool spaceEndsLines_ = false;
    bool cutOff_ = false;
    Launch launch_;
    AccelSimInstruction instruction_;
    TracedRequest traced_;
};

FormatMatch testAccelSim(const UnknownLine& line) {
    return line.nearStart && isAccelSimLine(line.text) ? FormatMatch::Certain : FormatMatch::No;
}

} // namespace

void readAccelSim(const InputFile& file, TraceReading& reading) {
    reading.readLines(file, [&](LineReader& lines) { AccelSimReader(lines, reading).read(); });
}

TraceFormat accelSimFormat() {
    return {testAccelSim, readAccelSim, TraceFormat::Content::Instructions};
}

} // namespace warpscope
