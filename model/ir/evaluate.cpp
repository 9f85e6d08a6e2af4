#include "model/ir/evaluate.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpscope::ir {
namespace {

struct SmallFloat {
    int exponentBits;
    int fractionBits;

    int bias() const { return (1 << (exponentBits - 1)) - 1; }
    std::uint64_t infinity() const {
        return ((std::uint64_t{1} << exponentBits) - 1) << fractionBits;
    }
};

SmallFloat smallFloatOf(Type type) {
    return type == Type::F16 ? SmallFloat{5, 10} : SmallFloat{8, 7};
}

double smallFloatValue(SmallFloat format, std::uint64_t bits) {
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    const std::uint64_t magnitude = bits & 0x7FFF;
    if (magnitude >= format.infinity())
        return magnitude == format.infinity() ? sign * std::numeric_limits<double>::infinity()
                                              : std::nan("");
    const std::uint64_t one = std::uint64_t{1} << format.fractionBits;
    const auto exponent = static_cast<int>(magnitude / one);
    const auto significand = static_cast<double>(magnitude % one + (exponent == 0 ? 0 : one));
    return sign *
           std::ldexp(significand, std::max(exponent, 1) - format.bias() - format.fractionBits);
}

std::uint64_t smallFloatBits(SmallFloat format, double value) {
    if (std::isnan(value))
        return 0x7FFF;
    const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (value == 0 || std::isinf(value))
        return sign | (value == 0 ? 0 : format.infinity());
    const int exponent = std::max(std::ilogb(value), 1 - format.bias());
    // The significand's leading one, and any carry from rounding, spill into the exponent field.
    const auto significand = static_cast<std::uint64_t>(
        std::nearbyint(std::ldexp(std::abs(value), format.fractionBits - exponent)));
    const auto magnitude =
        (static_cast<std::uint64_t>(exponent + format.bias() - 1) << format.fractionBits) +
        significand;
    return sign | std::min(magnitude, format.infinity());
}

double applyMath(MathFunction function, double a, double b) {
    switch (function) {
    case MathFunction::Sqrt:
        return std::sqrt(a);
    case MathFunction::Rsqrt:
        return 1 / std::sqrt(a);
    case MathFunction::Cbrt:
        return std::cbrt(a);
    case MathFunction::Exp:
        return std::exp(a);
    case MathFunction::Exp2:
        return std::exp2(a);
    case MathFunction::Exp10:
        return std::pow(10.0, a);
    case MathFunction::Expm1:
        return std::expm1(a);
    case MathFunction::Log:
        return std::log(a);
    case MathFunction::Log2:
        return std::log2(a);
    case MathFunction::Log10:
        return std::log10(a);
    case MathFunction::Log1p:
        return std::log1p(a);
    case MathFunction::Sin:
        return std::sin(a);
    case MathFunction::Cos:
        return std::cos(a);
    case MathFunction::Tan:
        return std::tan(a);
    case MathFunction::Asin:
        return std::asin(a);
    case MathFunction::Acos:
        return std::acos(a);
    case MathFunction::Atan:
        return std::atan(a);
    case MathFunction::Sinh:
        return std::sinh(a);
    case MathFunction::Cosh:
        return std::cosh(a);
    case MathFunction::Tanh:
        return std::tanh(a);
    case MathFunction::Asinh:
        return std::asinh(a);
    case MathFunction::Acosh:
        return std::acosh(a);
    case MathFunction::Atanh:
        return std::atanh(a);
    case MathFunction::Erf:
        return std::erf(a);
    case MathFunction::Erfc:
        return std::erfc(a);
    case MathFunction::Tgamma:
        return std::tgamma(a);
    case MathFunction::Lgamma:
        return std::lgamma(a);
    case MathFunction::Floor:
        return std::floor(a);
    case MathFunction::Ceil:
        return std::ceil(a);
    case MathFunction::Trunc:
        return std::trunc(a);
    case MathFunction::Round:
        return std::round(a);
    case MathFunction::Rint:
        return std::nearbyint(a);
    case MathFunction::Pow:
        return std::pow(a, b);
    case MathFunction::Atan2:
        return std::atan2(a, b);
    case MathFunction::Hypot:
        return std::hypot(a, b);
    case MathFunction::CopySign:
        return std::copysign(a, b);
    case MathFunction::Remainder:
        break;
    }
    return std::remainder(a, b);
}

template <typename Number>
bool compareNumbers(Opcode opcode, Number a, Number b) {
    switch (opcode) {
    case Opcode::Equal:
        return a == b;
    case Opcode::NotEqual:
        return a != b;
    case Opcode::Less:
        return a < b;
    case Opcode::LessEqual:
        return a <= b;
    case Opcode::Greater:
        return a > b;
    default:
        return a >= b;
    }
}

bool isComparison(Opcode opcode) {
    return opcode >= Opcode::Equal && opcode <= Opcode::GreaterEqual;
}

// A double has over twice a float's digits, so computing in double and rounding again is exact.
double floatArithmetic(const Operation& operation, double a, double b, double c) {
    switch (operation.opcode) {
    case Opcode::Add:
        return a + b;
    case Opcode::Sub:
        return a - b;
    case Opcode::Mul:
        return a * b;
    case Opcode::Div:
        return a / b;
    case Opcode::Rem:
        return std::fmod(a, b);
    case Opcode::Negate:
        return -a;
    case Opcode::Abs:
        return std::abs(a);
    case Opcode::Min:
        return std::fmin(a, b);
    case Opcode::Max:
        return std::fmax(a, b);
    case Opcode::MulAdd:
        return operation.type == Type::F64 ? std::fma(a, b, c) : a * b + c;
    default:
        return applyMath(static_cast<MathFunction>(operation.mode & ~kApproximate), a, b);
    }
}

std::uint64_t integerArithmetic(Opcode opcode, Type type, std::uint64_t a, std::uint64_t b,
                                std::uint64_t c) {
    const int width = 8 * bytesOf(type);
    const auto signedA = static_cast<std::int64_t>(a);
    const bool less = isSigned(type) ? signedA < static_cast<std::int64_t>(b) : a < b;
    const std::uint64_t unsignedA = a << (64 - width) >> (64 - width);
    switch (opcode) {
    case Opcode::Add:
        return a + b;
    case Opcode::Sub:
        return a - b;
    case Opcode::Mul:
        return a * b;
    case Opcode::MulHigh:
        return multiplyHigh(type, a, b);
    case Opcode::Div:
    case Opcode::Rem:
        return divideIntegers(opcode, type, a, b);
    case Opcode::Negate:
        return 0 - a;
    case Opcode::Abs:
        return isSigned(type) && signedA < 0 ? 0 - a : a;
    case Opcode::Min:
        return less ? a : b;
    case Opcode::Max:
        return less ? b : a;
    case Opcode::MulAdd:
        return a * b + c;
    case Opcode::And:
        return a & b;
    case Opcode::Or:
        return a | b;
    case Opcode::Xor:
        return a ^ b;
    case Opcode::Not:
        return ~a;
    case Opcode::ShiftLeft:
        return b < 64 ? a << b : 0;
    case Opcode::ShiftRight:
        if (isSigned(type))
            return static_cast<std::uint64_t>(signedA >> std::min<std::uint64_t>(b, 63));
        return b < 64 ? a >> b : 0;
    case Opcode::PopCount:
        return std::popcount(unsignedA);
    case Opcode::LeadingZeros:
        return std::countl_zero(unsignedA) - (64 - width);
    default:
        break;
    }
    std::uint64_t reversed = 0;
    for (int bit = 0; bit < width; ++bit)
        reversed |= (a >> bit & 1) << (width - 1 - bit);
    return reversed;
}

std::uint64_t floatToInteger(Type type, Rounding rounding, double value) {
    if (std::isnan(value))
        return 0;
    constexpr std::array functions{MathFunction::Trunc, MathFunction::Rint, MathFunction::Floor,
                                   MathFunction::Ceil};
    value = applyMath(functions[static_cast<int>(rounding)], value, 0);
    const int digits = 8 * bytesOf(type) - (isSigned(type) ? 1 : 0);
    const double limit = std::ldexp(1.0, digits);
    if (value >= limit)
        return ~std::uint64_t{0} >> (64 - digits);
    if (!isSigned(type))
        return static_cast<std::uint64_t>(std::max(value, 0.0));
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -limit)));
}

std::uint64_t convertValue(const Operation& operation, std::uint64_t bits) {
    const Type to = operation.type;
    if (isFloat(operation.from)) {
        const double value = floatValue(operation.from, bits);
        if (to == Type::Bool)
            return value != 0 ? 1 : 0;
        return isFloat(to) ? floatBits(to, value)
                           : floatToInteger(to, static_cast<Rounding>(operation.mode), value);
    }
    if (to == Type::Bool)
        return bits != 0 ? 1 : 0;
    if (!isFloat(to))
        return bits;
    return floatBits(to, isSigned(operation.from)
                             ? static_cast<double>(static_cast<std::int64_t>(bits))
                             : static_cast<double>(bits));
}

std::uint64_t evaluateExtended(const Operation& operation, std::uint64_t a, std::uint64_t b,
                               std::uint64_t c) {
    const auto [opcode, type, mode, from] = operation;
    if (opcode == Opcode::Move)
        return a;
    if (opcode == Opcode::Select)
        return a != 0 ? b : c;
    if (opcode == Opcode::Convert)
        return convertValue(operation, a);
    if (isFloat(type)) {
        const double x = floatValue(type, a);
        const double y = floatValue(type, b);
        if (isComparison(opcode))
            return compareNumbers(opcode, x, y) ? 1 : 0;
        return floatBits(type, floatArithmetic(operation, x, y, floatValue(type, c)));
    }
    if (!isComparison(opcode))
        return integerArithmetic(opcode, type, a, b, c);
    if (isSigned(type))
        return compareNumbers(opcode, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b))
                   ? 1
                   : 0;
    return compareNumbers(opcode, a, b) ? 1 : 0;
}

} // namespace

std::uint64_t multiplyHigh(Type type, std::uint64_t a, std::uint64_t b) {
    if (bytesOf(type) < 8)
        return a * b >> 8 * bytesOf(type);
    constexpr std::uint64_t low = 0xFFFFFFFF;
    const std::uint64_t middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    std::uint64_t high =
        (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
    if (isSigned(type))
        high -= (a >> 63) * b + (b >> 63) * a;
    return high;
}

std::uint64_t divideIntegers(Opcode opcode, Type type, std::uint64_t a, std::uint64_t b) {
    const bool quotient = opcode == Opcode::Div;
    if (b == 0)
        return ~std::uint64_t{0};
    if (!isSigned(type))
        return quotient ? a / b : a % b;
    const auto dividend = static_cast<std::int64_t>(a);
    const auto divisor = static_cast<std::int64_t>(b);
    if (divisor == -1) // The lowest number over -1 traps on the host and wraps on a GPU.
        return quotient ? 0 - a : 0;
    return static_cast<std::uint64_t>(quotient ? dividend / divisor : dividend % divisor);
}

double floatValue(Type type, std::uint64_t bits) {
    if (type == Type::F64)
        return std::bit_cast<double>(bits);
    if (type == Type::F32)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return smallFloatValue(smallFloatOf(type), bits);
}

std::uint64_t floatBits(Type type, double value) {
    if (type == Type::F64)
        return std::bit_cast<std::uint64_t>(value);
    if (type == Type::F32)
        return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return smallFloatBits(smallFloatOf(type), value);
}

Type operandType(const Operation& operation, int index) {
    if (operation.opcode == Opcode::Convert)
        return operation.from;
    if (operation.opcode == Opcode::Select && index == 0)
        return Type::Bool;
    const bool shift =
        operation.opcode == Opcode::ShiftLeft || operation.opcode == Opcode::ShiftRight;
    return shift && index == 1 ? Type::U32 : operation.type;
}

Type resultType(const Operation& operation) {
    if (isComparison(operation.opcode))
        return Type::Bool;
    const bool count =
        operation.opcode == Opcode::PopCount || operation.opcode == Opcode::LeadingZeros;
    return count ? Type::U32 : operation.type;
}

std::uint64_t evaluate(const Operation& operation, std::uint64_t a, std::uint64_t b,
                       std::uint64_t c) {
    const auto operand = [&](int index, std::uint64_t bits) {
        return extend(operandType(operation, index), bits);
    };
    return extend(resultType(operation),
                  evaluateExtended(operation, operand(0, a), operand(1, b), operand(2, c)));
}

std::optional<Operand> fold(const Operation& operation, std::span<const Operand> operands) {
    if (!isPure(operation.opcode))
        return std::nullopt;
    std::array<std::uint64_t, 3> bits{};
    int pointers = 0;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        if (operands[k].isRegister())
            return std::nullopt;
        bits[k] = operands[k].bits;
        pointers += operands[k].kind == Operand::Kind::Pointer ? 1 : 0;
    }
    if (isIntegerDivision(operation.opcode, operation.type) && extend(operation.type, bits[1]) == 0)
        return std::nullopt;
    Operand result = Operand::constant(evaluate(operation, bits[0], bits[1], bits[2]));
    if (pointers == 0 || resultType(operation) == Type::Bool)
        return result;
    if (operation.opcode == Opcode::Move)
        return operands[0];
    const bool offset = operation.opcode == Opcode::Add || operation.opcode == Opcode::Sub;
    if (!offset || pointers > 1 || bytesOf(operation.type) < 8)
        return std::nullopt;
    result.kind = Operand::Kind::Pointer;
    return result;
}

std::optional<Operand> foldNumbers(const Operation& operation, std::span<const Operand> operands) {
    const bool points = std::ranges::count(operands, Operand::Kind::Pointer, &Operand::kind) != 0;
    return points ? std::nullopt : fold(operation, operands);
}

} // namespace warpscope::ir
