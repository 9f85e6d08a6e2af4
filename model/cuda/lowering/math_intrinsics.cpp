// CUDA has hundreds of arithmetic functions, whose names follow a few patterns: an operation, a
// letter for the precision, a rounding mode. The names are taken apart by those patterns here, and
// each becomes one instruction.

#include "model/cuda/lowering/intrinsics.h"
#include "model/cuda/lowering/math_functions.h"

namespace warpscope::source {
namespace {

using Math = ir::MathFunction;

constexpr WordTable<Math, 38> kMathFunctions{{
    {"sqrt", Math::Sqrt},         {"rsqrt", Math::Rsqrt},
    {"cbrt", Math::Cbrt},         {"exp", Math::Exp},
    {"exp2", Math::Exp2},         {"exp10", Math::Exp10},
    {"expm1", Math::Expm1},       {"log", Math::Log},
    {"log2", Math::Log2},         {"log10", Math::Log10},
    {"log1p", Math::Log1p},       {"sin", Math::Sin},
    {"cos", Math::Cos},           {"tan", Math::Tan},
    {"asin", Math::Asin},         {"acos", Math::Acos},
    {"atan", Math::Atan},         {"sinh", Math::Sinh},
    {"cosh", Math::Cosh},         {"tanh", Math::Tanh},
    {"asinh", Math::Asinh},       {"acosh", Math::Acosh},
    {"atanh", Math::Atanh},       {"erf", Math::Erf},
    {"erfc", Math::Erfc},         {"tgamma", Math::Tgamma},
    {"lgamma", Math::Lgamma},     {"floor", Math::Floor},
    {"ceil", Math::Ceil},         {"trunc", Math::Trunc},
    {"round", Math::Round},       {"rint", Math::Rint},
    {"nearbyint", Math::Rint},    {"pow", Math::Pow},
    {"atan2", Math::Atan2},       {"hypot", Math::Hypot},
    {"copysign", Math::CopySign}, {"remainder", Math::Remainder},
}};

constexpr WordTable<ir::Opcode, 5> kFloatFunctions{{
    {"fabs", ir::Opcode::Abs},
    {"fmin", ir::Opcode::Min},
    {"fmax", ir::Opcode::Max},
    {"fmod", ir::Opcode::Rem},
    {"fma", ir::Opcode::MulAdd},
}};

/// As in __fadd_rn and __dmul_rz.
constexpr WordTable<ir::Opcode, 4> kRoundedOperators{{
    {"add", ir::Opcode::Add},
    {"sub", ir::Opcode::Sub},
    {"mul", ir::Opcode::Mul},
    {"div", ir::Opcode::Div},
}};

constexpr WordTable<ir::Rounding, 4> kRoundings{{
    {"_rz", ir::Rounding::TowardZero},
    {"_rn", ir::Rounding::NearestEven},
    {"_rd", ir::Rounding::Down},
    {"_ru", ir::Rounding::Up},
}};

/// As in __float2int_rn and __int_as_float.
constexpr WordTable<ir::Type, 11> kTypeWords{{
    {"float", ir::Type::F32},
    {"double", ir::Type::F64},
    {"half", ir::Type::F16},
    {"bfloat16", ir::Type::BF16},
    {"int", ir::Type::I32},
    {"uint", ir::Type::U32},
    {"ll", ir::Type::I64},
    {"ull", ir::Type::U64},
    {"longlong", ir::Type::I64},
    {"short", ir::Type::I16},
    {"ushort", ir::Type::U16},
}};

constexpr WordTable<ir::Operation, 18> kIntegerFunctions{{
    {"__popc", {ir::Opcode::PopCount, ir::Type::U32}},
    {"__popcll", {ir::Opcode::PopCount, ir::Type::U64}},
    {"__clz", {ir::Opcode::LeadingZeros, ir::Type::U32}},
    {"__clzll", {ir::Opcode::LeadingZeros, ir::Type::U64}},
    {"__brev", {ir::Opcode::ReverseBits, ir::Type::U32}},
    {"__brevll", {ir::Opcode::ReverseBits, ir::Type::U64}},
    {"__mulhi", {ir::Opcode::MulHigh, ir::Type::I32}},
    {"__umulhi", {ir::Opcode::MulHigh, ir::Type::U32}},
    {"__mul64hi", {ir::Opcode::MulHigh, ir::Type::I64}},
    {"__umul64hi", {ir::Opcode::MulHigh, ir::Type::U64}},
    {"labs", {ir::Opcode::Abs, ir::Type::I64}},
    {"llabs", {ir::Opcode::Abs, ir::Type::I64}},
    {"umin", {ir::Opcode::Min, ir::Type::U32}},
    {"umax", {ir::Opcode::Max, ir::Type::U32}},
    {"llmin", {ir::Opcode::Min, ir::Type::I64}},
    {"llmax", {ir::Opcode::Max, ir::Type::I64}},
    {"ullmin", {ir::Opcode::Min, ir::Type::U64}},
    {"ullmax", {ir::Opcode::Max, ir::Type::U64}},
}};

constexpr WordTable<ir::Opcode, 3> kGenericFunctions{{
    {"min", ir::Opcode::Min},
    {"max", ir::Opcode::Max},
    {"abs", ir::Opcode::Abs},
}};

std::size_t arityOf(const ir::Operation& operation) {
    switch (operation.opcode) {
    case ir::Opcode::Math:
        return static_cast<Math>(operation.mode & ~ir::kApproximate) >= Math::Pow ? 2 : 1;
    case ir::Opcode::MulAdd:
        return 3;
    case ir::Opcode::Abs:
    case ir::Opcode::Convert:
    case ir::Opcode::PopCount:
    case ir::Opcode::LeadingZeros:
    case ir::Opcode::ReverseBits:
        return 1;
    default:
        return 2;
    }
}

Value applyOperation(Context& c, const IntrinsicCall& call, const ir::Operation& operation) {
    const std::size_t arity = arityOf(operation);
    requireArguments(c, call, arity, arity);
    std::vector<Operand> operands;
    for (std::size_t k = 0; k < arity; ++k)
        operands.push_back(argumentAs(c, call, k, ir::operandType(operation, static_cast<int>(k))));
    const bool counts =
        operation.opcode == ir::Opcode::PopCount || operation.opcode == ir::Opcode::LeadingZeros;
    return Value::of(counts ? ir::Type::I32 : operation.type, c.code.compute(operation, operands),
                     call.expr.span);
}

ir::Type commonArgumentType(const IntrinsicCall& call) {
    ir::Type type = ir::Type::I32;
    for (const Value& argument : call.arguments)
        if (argument.type.isScalar())
            type = commonType(type, argument.type.scalar);
    return type;
}

/// sin, sinf, __sinf, hsin, __fmaf_rn, __fadd_rn, __dsqrt_rn
std::optional<ir::Operation> floatOperationNamed(const IntrinsicCall& call, std::string_view name) {
    const ir::Type given = commonArgumentType(call);
    if (const auto overloaded = floatOperation(name, ir::isFloat(given) ? given : ir::Type::F64))
        return overloaded;
    if (const auto single = name.ends_with('f')
                                ? floatOperation(name.substr(0, name.size() - 1), ir::Type::F32)
                                : std::nullopt)
        return single;
    if (name.starts_with('h'))
        return floatOperation(name.substr(1), given == ir::Type::BF16 ? given : ir::Type::F16);
    if (!call.name.starts_with("__f") && !call.name.starts_with("__d"))
        return std::nullopt;
    const ir::Type type = name.starts_with('f') ? ir::Type::F32 : ir::Type::F64;
    if (const std::optional<ir::Opcode> opcode = meaningOf(kRoundedOperators, name.substr(1)))
        return ir::Operation{*opcode, type};
    return floatOperation(name.substr(1), type);
}

std::optional<std::pair<ir::Type, ir::Type>> typesAround(std::string_view name,
                                                         std::string_view link) {
    const std::size_t at = name.find(link);
    if (at == std::string_view::npos)
        return std::nullopt;
    const auto from = meaningOf(kTypeWords, name.substr(0, at));
    const auto to = meaningOf(kTypeWords, name.substr(at + link.size()));
    return from && to ? std::optional(std::pair(*from, *to)) : std::nullopt;
}

} // namespace

bool isMathFunction(std::string_view name) {
    if (meaningOf(kIntegerFunctions, name) || meaningOf(kGenericFunctions, name) ||
        name == "__fdividef")
        return true;
    name.remove_prefix(name.starts_with("__") ? 2 : 0);
    name.remove_suffix(name.size() > 3 && meaningOf(kRoundings, name.substr(name.size() - 3)) ? 3
                                                                                              : 0);
    if (name.empty())
        return false;
    // The letter before or after a function's name gives its precision.
    return typesAround(name, "2") || typesAround(name, "_as_") ||
           floatOperation(name, ir::Type::F32) || floatOperation(name.substr(1), ir::Type::F32) ||
           floatOperation(name.substr(0, name.size() - 1), ir::Type::F32) ||
           meaningOf(kRoundedOperators, name.substr(1));
}

std::optional<ir::Operation> floatOperation(std::string_view name, ir::Type type) {
    if (const std::optional<Math> function = meaningOf(kMathFunctions, name))
        return ir::Operation{ir::Opcode::Math, type, static_cast<std::uint8_t>(*function)};
    if (const std::optional<ir::Opcode> opcode = meaningOf(kFloatFunctions, name))
        return ir::Operation{*opcode, type};
    return std::nullopt;
}

std::optional<Value> callMathIntrinsic(Context& c, const IntrinsicCall& call) {
    if (const std::optional<ir::Operation> operation = meaningOf(kIntegerFunctions, call.name))
        return applyOperation(c, call, *operation);
    if (const std::optional<ir::Opcode> opcode = meaningOf(kGenericFunctions, call.name))
        return applyOperation(c, call, {*opcode, commonArgumentType(call)});
    std::string_view name = call.name.substr(call.name.starts_with("__") ? 2 : 0);
    const auto rounding =
        name.size() > 3 ? meaningOf(kRoundings, name.substr(name.size() - 3)) : std::nullopt;
    name.remove_suffix(rounding ? 3 : 0);
    if (const auto types = typesAround(name, "2"))
        return applyOperation(
            c, call,
            {ir::Opcode::Convert, types->second,
             static_cast<std::uint8_t>(rounding.value_or(ir::Rounding::NearestEven)),
             types->first});
    if (const auto types = typesAround(name, "_as_")) {
        requireArguments(c, call, 1, 1);
        Operand bits = argumentAs(c, call, 0, types->first);
        if (!bits.isRegister())
            bits.bits = ir::extend(types->second, bits.bits);
        return Value::of(types->second, bits, call.expr.span);
    }
    if (call.name == "__fdividef")
        return applyOperation(c, call, {ir::Opcode::Div, ir::Type::F32, ir::kApproximate});
    std::optional<ir::Operation> operation = floatOperationNamed(call, name);
    if (!operation)
        return std::nullopt;
    if (operation->opcode == ir::Opcode::Math && call.name.starts_with("__") && !rounding)
        operation->mode |= ir::kApproximate;
    return applyOperation(c, call, *operation);
}

} // namespace warpscope::source
