#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/intrinsics.h"
#include "model/cuda/lowering/objects.h"

namespace warpscope::source {
namespace {

constexpr WordTable<ir::ShuffleMode, 4> kShuffleIntrinsics{{
    {"__shfl", ir::ShuffleMode::Index},
    {"__shfl_up", ir::ShuffleMode::Up},
    {"__shfl_down", ir::ShuffleMode::Down},
    {"__shfl_xor", ir::ShuffleMode::Butterfly},
}};

constexpr WordTable<ir::VoteMode, 4> kVoteIntrinsics{{
    {"__all", ir::VoteMode::All},
    {"__any", ir::VoteMode::Any},
    {"__uni", ir::VoteMode::Uniform},
    {"__ballot", ir::VoteMode::Ballot},
}};

constexpr WordTable<ir::AtomicOp, 6> kReduceIntrinsics{{
    {"__reduce_add", ir::AtomicOp::Add},
    {"__reduce_min", ir::AtomicOp::Min},
    {"__reduce_max", ir::AtomicOp::Max},
    {"__reduce_and", ir::AtomicOp::And},
    {"__reduce_or", ir::AtomicOp::Or},
    {"__reduce_xor", ir::AtomicOp::Xor},
}};

/// A call without its member mask, which the forms before CUDA 9 lack.
struct MaskedCall {
    IntrinsicCall rest;
    Operand mask;
};

MaskedCall splitMask(Context& c, const IntrinsicCall& call, std::size_t least, std::size_t most) {
    const std::size_t masks = call.name.ends_with("_sync") ? 1 : 0;
    requireArguments(c, call, least + masks, most + masks);
    return {{call.name, call.arguments.subspan(masks), call.expr},
            masks == 0 ? Operand::constant(kAllLanes) : argumentAs(c, call, 0, ir::Type::U32)};
}

Value promotedArgument(Context& c, const IntrinsicCall& call) {
    const Value& argument = call.arguments[0];
    return argument.type.isInteger()
               ? convert(c, argument, CType::of(promoted(argument.type.scalar)))
               : read(c, argument);
}

Value callShuffle(Context& c, const IntrinsicCall& call, ir::ShuffleMode mode) {
    Value value = promotedArgument(c, call);
    const Operand lane = argumentAs(c, call, 1, ir::Type::I32);
    const Operand width = call.arguments.size() == 3 ? argumentAs(c, call, 2, ir::Type::I32)
                                                     : Operand::constant(kWarpLanes);
    const std::vector<ScalarPart> scalars = scalarPartsOf(value.type);
    for (std::size_t k = 0; k < scalars.size(); ++k)
        value.parts[k] = c.code.emitValue({ir::Opcode::Shuffle,
                                           scalars[k].type.scalar,
                                           {},
                                           {value.parts[k], lane, width},
                                           static_cast<std::uint8_t>(mode)});
    return value;
}

Value callVote(Context& c, const MaskedCall& call, ir::VoteMode mode) {
    const bool ballot = mode == ir::VoteMode::Ballot;
    const Operand result =
        c.code.emitValue({ir::Opcode::Vote,
                          ballot ? ir::Type::U32 : ir::Type::Bool,
                          {},
                          {argumentAs(c, call.rest, 0, ir::Type::Bool), call.mask},
                          static_cast<std::uint8_t>(mode)});
    return ballot ? Value::of(ir::Type::U32, result, call.rest.expr.span)
                  : Value::of(ir::Type::I32, c.code.convert(ir::Type::I32, ir::Type::Bool, result),
                              call.rest.expr.span);
}

/// __match_any_sync, or __reduce_add_sync and its kin.
Value callAcrossLanes(Context& c, const MaskedCall& call, std::optional<ir::AtomicOp> reduction) {
    const ir::Type type = promoted(call.rest.arguments[0].type.scalar);
    const Operand result =
        c.code.emitValue({reduction ? ir::Opcode::WarpReduce : ir::Opcode::Match,
                          type,
                          {},
                          {argumentAs(c, call.rest, 0, type), call.mask},
                          static_cast<std::uint8_t>(reduction.value_or(ir::AtomicOp::Add))});
    return Value::of(reduction ? type : ir::Type::U32, result, call.rest.expr.span);
}

} // namespace

std::optional<Value> callWarpIntrinsic(Context& c, const IntrinsicCall& call) {
    const Span span = call.expr.span;
    const std::string_view stem =
        call.name.substr(0, call.name.size() - (call.name.ends_with("_sync") ? 5 : 0));
    if (const auto mode = meaningOf(kShuffleIntrinsics, stem))
        return callShuffle(c, splitMask(c, call, 2, 3).rest, *mode);
    if (const auto mode = meaningOf(kVoteIntrinsics, stem))
        return callVote(c, splitMask(c, call, 1, 1), *mode);
    if (const auto reduction = meaningOf(kReduceIntrinsics, stem);
        reduction || stem == "__match_any")
        return callAcrossLanes(c, splitMask(c, call, 1, 1), reduction);
    if (call.name == "__syncthreads" || call.name == "__syncwarp") {
        requireArguments(c, call, 0, call.name == "__syncwarp" ? 1 : 0);
        c.code.emit({call.name == "__syncwarp" ? ir::Opcode::WarpSync : ir::Opcode::Barrier});
        return Value::nothing(span);
    }
    if (call.name == "__syncthreads_count") {
        requireArguments(c, call, 1, 1);
        return Value::of(
            ir::Type::I32,
            c.code.emitValue(
                {ir::Opcode::Barrier, ir::Type::U32, {}, {argumentAs(c, call, 0, ir::Type::Bool)}}),
            span);
    }
    if (call.name == "__activemask")
        return Value::of(ir::Type::U32, c.code.special(ir::SpecialRegister::ActiveMask), span);
    if (call.name == "clock" || call.name == "clock64")
        return Value::of(ir::Type::I64,
                         c.code.convert(ir::Type::I64, ir::Type::U32,
                                        c.code.special(ir::SpecialRegister::Clock)),
                         span);
    return std::nullopt;
}

} // namespace warpscope::source
