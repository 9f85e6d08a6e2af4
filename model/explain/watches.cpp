#include "model/explain/watches.h"

#include "model/ir/marked_reads.h"
#include "model/launch/builtin_front_end.h"

#include <algorithm>
#include <map>

namespace warpscope {
namespace {

/// Values are stored around the middle of the array, so that negative ones fit.
constexpr std::uint64_t kWatchedZero = std::uint64_t{1} << 36;

} // namespace

WatchedLaunch::WatchedLaunch(const Run& run, std::size_t launch,
                             const std::function<bool(const Watch&)>& wanted,
                             const Control& control)
    : program_(translateWithMarkedReads(run.scenario, run.machine, control)) {
    if (launch >= program_.launches.size())
        throw InputError("as written, the program has no such launch");
    array_ = static_cast<ir::ArrayId>(program_.arrays.size());
    program_.arrays.push_back({.size = ir::Array::Size::AsReached});
    kernel_ = *program_.launches[launch].kernel;
    for (ir::Block& block : kernel_.blocks)
        instrument(block, wanted);
    program_.launches[launch].kernel = std::make_shared<const ir::Kernel>(std::move(kernel_));
}

void WatchedLaunch::instrument(ir::Block& block, const std::function<bool(const Watch&)>& wanted) {
    std::vector<ir::Instruction> code;
    std::map<int, int> instructionsByLine;
    for (ir::Instruction& instruction : block.instructions) {
        if (!ir::isMarkedRead(instruction)) {
            // Thread indices are read at the kernel's start, wherever the source uses them.
            instructionsByLine[instruction.range.line] +=
                instruction.opcode == ir::Opcode::Special ? 0 : 1;
            code.push_back(std::move(instruction));
        } else if (const Watch read{Watch::Kind::Read, instruction.range}; wanted(read)) {
            add(read, instruction.type, instruction.operands[0], code);
        }
    }
    for (const auto& [line, count] : instructionsByLine) {
        if (const Watch watch{Watch::Kind::Line, {line}, count};
            line > 0 && count > 0 && wanted(watch))
            add(watch, ir::Type::U64, ir::Operand::constant(0), code);
    }
    const Watch condition{Watch::Kind::Condition, block.terminator.range};
    if (block.terminator.kind == ir::Terminator::Kind::Branch && wanted(condition))
        add(condition, ir::Type::Bool, block.terminator.condition, code);
    block.instructions = std::move(code);
}

void WatchedLaunch::add(const Watch& watch, ir::Type type, ir::Operand value,
                        std::vector<ir::Instruction>& code) {
    using enum ir::Opcode;
    const auto emit = [&](ir::Opcode opcode, std::vector<ir::Operand> operands) {
        code.push_back({.opcode = opcode,
                        .results = {kernel_.registerCount++},
                        .operands = std::move(operands),
                        .from = opcode == Convert ? type : ir::Type::U64});
        return ir::Operand::reg(code.back().results[0]);
    };
    const ir::Operand centred =
        emit(Add, {emit(Convert, {value}), ir::Operand::constant(kWatchedZero)});
    const ir::Operand offset = emit(And, {centred, ir::Operand::constant(2 * kWatchedZero - 1)});
    emit(Load, {emit(Add, {ir::Operand::pointer(array_), offset})});
    code.back().type = ir::Type::U8;
    code.back().site = static_cast<std::uint32_t>(kernel_.sites.size());
    kernel_.sites.push_back({.text = std::to_string(watches_.size())});
    watches_.push_back(watch);
}

const Watch* WatchedLaunch::watchOf(const Site& site) const {
    return site.array == static_cast<int>(array_) ? &watches_[std::stoul(site.text)] : nullptr;
}

std::int64_t WatchedLaunch::valueIn(const Request& request, int lane) const {
    return static_cast<std::int64_t>(request.addresses[lane] - ir::pointerTo(array_) -
                                     kWatchedZero);
}

} // namespace warpscope
