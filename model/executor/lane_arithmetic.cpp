#include "model/executor/lane_arithmetic.h"

#include "model/base/speed_hints.h"

#include <algorithm>
#include <functional>

namespace warpscope::ir {
namespace {

template <typename Number>
Number numberFrom(std::uint64_t bits) {
    if constexpr (std::is_same_v<Number, float>)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    else
        return static_cast<Number>(bits);
}

template <typename Number, typename Function>
bool mapLanes(const Lanes& a, const Lanes& b, Lanes& out, Function function) {
    Lanes results;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        const auto result = function(numberFrom<Number>(a[lane]), numberFrom<Number>(b[lane]));
        if constexpr (std::is_same_v<decltype(result), const float>)
            results[lane] = std::bit_cast<std::uint32_t>(result);
        else
            results[lane] = static_cast<std::uint64_t>(result);
    }
    out = results;
    return true;
}

template <typename Number>
bool compareLanes(Opcode opcode, const Lanes& a, const Lanes& b, Lanes& out) {
    switch (opcode) {
    case Opcode::Equal:
        return mapLanes<Number>(a, b, out, std::equal_to());
    case Opcode::NotEqual:
        return mapLanes<Number>(a, b, out, std::not_equal_to());
    case Opcode::Less:
        return mapLanes<Number>(a, b, out, std::less());
    case Opcode::LessEqual:
        return mapLanes<Number>(a, b, out, std::less_equal());
    case Opcode::Greater:
        return mapLanes<Number>(a, b, out, std::greater());
    case Opcode::GreaterEqual:
        return mapLanes<Number>(a, b, out, std::greater_equal());
    default:
        return false;
    }
}

template <typename Number>
bool ringLanes(Opcode opcode, const Lanes& a, const Lanes& b, Lanes& out) {
    switch (opcode) {
    case Opcode::Add:
        return mapLanes<Number>(a, b, out, std::plus());
    case Opcode::Sub:
        return mapLanes<Number>(a, b, out, std::minus());
    case Opcode::Mul:
        return mapLanes<Number>(a, b, out, std::multiplies());
    default:
        return false;
    }
}

bool bitLanes(Opcode opcode, const Lanes& a, const Lanes& b, Lanes& out) {
    switch (opcode) {
    case Opcode::And:
        return mapLanes<std::uint64_t>(a, b, out, std::bit_and());
    case Opcode::Or:
        return mapLanes<std::uint64_t>(a, b, out, std::bit_or());
    case Opcode::Xor:
        return mapLanes<std::uint64_t>(a, b, out, std::bit_xor());
    default:
        return ringLanes<std::uint64_t>(opcode, a, b, out);
    }
}

/// 32-bit integers, which divide and shift safely in 64 bits.
template <typename Word>
bool wordLanes(Opcode opcode, const Lanes& a, const Lanes& b, Lanes& out) {
    using Wide = std::int64_t;
    switch (opcode) {
    case Opcode::Div:
        return mapLanes<Word>(a, b, out, [](Wide x, Wide y) { return y == 0 ? -1 : x / y; });
    case Opcode::Rem:
        return mapLanes<Word>(a, b, out, [](Wide x, Wide y) { return y == 0 ? -1 : x % y; });
    case Opcode::Min:
        return mapLanes<Word>(a, b, out, [](Word x, Word y) { return std::min(x, y); });
    case Opcode::Max:
        return mapLanes<Word>(a, b, out, [](Word x, Word y) { return std::max(x, y); });
    case Opcode::ShiftRight:
        return mapLanes<Word>(a, b, out, [](Wide x, Word y) {
            return x >> std::min(static_cast<std::uint32_t>(y), 63U);
        });
    default:
        return compareLanes<Word>(opcode, a, b, out);
    }
}

template <typename Wide>
bool wideLanes(Opcode opcode, const Lanes& a, const Lanes& b, Lanes& out) {
    constexpr Type type = std::is_signed_v<Wide> ? Type::I64 : Type::U64;
    if (divides(opcode))
        return mapLanes<std::uint64_t>(
            a, b, out, [=](auto x, auto y) { return divideIntegers(opcode, type, x, y); });
    if (opcode == Opcode::MulHigh)
        return mapLanes<std::uint64_t>(a, b, out,
                                       [](auto x, auto y) { return multiplyHigh(type, x, y); });
    if (opcode == Opcode::ShiftRight)
        return mapLanes<Wide>(a, b, out, [](Wide x, Wide y) {
            const auto bits = static_cast<std::uint32_t>(y);
            return bits < 64 ? x >> bits : x >> 63 >> 1;
        });
    return compareLanes<Wide>(opcode, a, b, out);
}

WARPSCOPE_VECTOR_CLONES bool evaluateCommonCase(const Operation& operation, const Lanes& a,
                                                const Lanes& b, Lanes& out) {
    const auto [opcode, type, mode, from] = operation;
    if (opcode == Opcode::Convert) {
        if (isFloat(type) || isFloat(from))
            return false;
        const std::uint64_t mask = kTypeBits[static_cast<int>(from)].mask;
        const std::uint64_t sign = kTypeBits[static_cast<int>(from)].sign;
        if (type == Type::Bool)
            return mapLanes<std::uint64_t>(a, b, out,
                                           [=](auto x, auto) { return (x & mask) != 0; });
        return mapLanes<std::uint64_t>(a, b, out,
                                       [=](auto x, auto) { return ((x & mask) ^ sign) - sign; });
    }
    if (isFloat(type))
        return type == Type::F32 &&
               (ringLanes<float>(opcode, a, b, out) || compareLanes<float>(opcode, a, b, out));
    return bitLanes(opcode, a, b, out) ||
           (type == Type::I32 && wordLanes<std::int32_t>(opcode, a, b, out)) ||
           (type == Type::U32 && wordLanes<std::uint32_t>(opcode, a, b, out)) ||
           (type == Type::I64 && wideLanes<std::int64_t>(opcode, a, b, out)) ||
           (type == Type::U64 && wideLanes<std::uint64_t>(opcode, a, b, out));
}

} // namespace

Lanes evaluateLanes(const Operation& operation, const Lanes& a, const Lanes& b, const Lanes& c) {
    Lanes results;
    if (operation.opcode == Opcode::Select) {
        for (int lane = 0; lane < kWarpLanes; ++lane)
            results[lane] = (a[lane] & 1) != 0 ? b[lane] : c[lane];
    } else if (operation.opcode == Opcode::Move && operation.type != Type::Bool) {
        results = a;
    } else if (!evaluateCommonCase(operation, a, b, results)) {
        for (int lane = 0; lane < kWarpLanes; ++lane)
            results[lane] = evaluate(operation, a[lane], b[lane], c[lane]);
    }
    return results;
}

WARPSCOPE_VECTOR_CLONES Lanes linearLanes(Type from, std::uint64_t factor, const Lanes& a,
                                          const Lanes& c) {
    Lanes results;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        results[lane] = extend(from, a[lane]) * factor + c[lane];
    return results;
}

std::uint64_t combine(AtomicOp kind, Type type, std::uint64_t old, std::uint64_t operand,
                      std::uint64_t desired) {
    old = extend(type, old);
    operand = extend(type, operand);
    switch (kind) {
    case AtomicOp::Exchange:
        return operand;
    case AtomicOp::CompareSwap:
        return old == operand ? desired : old;
    case AtomicOp::Increment:
        return old >= operand ? 0 : old + 1;
    case AtomicOp::Decrement:
        return old == 0 || old > operand ? operand : old - 1;
    default:
        break;
    }
    constexpr std::array opcodes{Opcode::Add, Opcode::Min, Opcode::Max,
                                 Opcode::And, Opcode::Or,  Opcode::Xor};
    return evaluate({opcodes[static_cast<int>(kind)], type}, old, operand);
}

} // namespace warpscope::ir
