// Integer and floating-point arithmetic. Floats always round to nearest and keep subnormals.

#include "model/ir/evaluate.h"
#include "model/ptx/lowering/context.h"

#include <limits>

namespace warpscope::ptx {
namespace {

using enum ir::Opcode;
using enum ir::Type;
using ir::Operand;
using ir::Type;

Operand floatLiteral(Type type, double value) {
    return Operand::constant(ir::floatBits(type, value));
}

Type doubledType(Type type) {
    if (ir::bytesOf(type) <= 2)
        return ir::isSigned(type) ? I32 : U32;
    return ir::isSigned(type) ? I64 : U64;
}

/// .sat and .relu
Operand clamped(StatementContext& c, Type type, Operand value) {
    if (c.has("relu") || (c.has("sat") && ir::isFloat(type)))
        value = c.emit.op(Max, type, {value, literal(0)});
    if (c.has("sat") && ir::isFloat(type))
        value = c.emit.op(Min, type, {value, floatLiteral(type, 1)});
    return value;
}

Operand saturatedSum(StatementContext& c, ir::Opcode opcode, Operand a, Operand b) {
    using Limits = std::numeric_limits<std::int32_t>;
    const Operand sum =
        c.emit.op(opcode, I64, {c.emit.convert(I64, I32, a), c.emit.convert(I64, I32, b)});
    return c.emit.op(Min, I64,
                     {c.emit.op(Max, I64, {sum, literal(Limits::min())}), literal(Limits::max())});
}

/// a + b or a - b, with the carry that addc, subc and madc take in and that .cc gives out.
Operand sumWithCarry(StatementContext& c, ir::Opcode opcode, Type type, Operand a, Operand b) {
    if (c.has("sat") && type == I32)
        return saturatedSum(c, opcode, a, b);
    Operand result = c.emit.op(opcode, type, {a, b});
    const bool carriesIn = c.statement.opcode().ends_with('c');
    if (!carriesIn && !c.has("cc"))
        return result;
    const Type bits = unsignedOf(ir::bytesOf(type));
    const ir::Opcode wrapped = opcode == Add ? Less : Greater;
    Operand carry = c.emit.op(wrapped, bits, {result, a});
    if (carriesIn) {
        const Operand before = result;
        result = c.emit.op(opcode, type,
                           {before, c.emit.convert(bits, Bool, Operand::reg(c.frame.carry))});
        carry = c.emit.op(Or, Bool, {carry, c.emit.op(wrapped, bits, {result, before})});
    }
    if (c.has("cc"))
        c.emit.assign(c.frame.carry, carry, Bool);
    return result;
}

template <ir::Opcode kOpcode>
void lowerSum(StatementContext& c) {
    if (c.statement.types().size() > 1)
        return c.unmodelled();
    c.elementwise(2, [&](Type type, const std::vector<Operand>& in) {
        return clamped(c, type, sumWithCarry(c, kOpcode, type, in[0], in[1]));
    });
}

/// mul, mad, madc and fma.
template <bool kAdds>
void lowerProduct(StatementContext& c) {
    const Type scalar = c.type().scalar;
    if (c.statement.types().size() > 1)
        return c.unmodelled();
    if (c.has("wide")) {
        const Type wide = doubledType(scalar);
        std::vector<Operand> in{c.emit.convert(wide, scalar, c.in(1, scalar)),
                                c.emit.convert(wide, scalar, c.in(2, scalar))};
        if (kAdds)
            in.push_back(c.in(3, wide));
        return c.out(c.emit.op(kAdds ? MulAdd : Mul, wide, std::move(in)), wide);
    }
    c.elementwise(kAdds ? 3 : 2, [&](Type type, const std::vector<Operand>& in) {
        if (!c.has("hi") && !c.has("cc") && c.statement.opcode() != "madc")
            return clamped(c, type, c.emit.op(kAdds ? MulAdd : Mul, type, in));
        const Operand product = c.emit.op(c.has("hi") ? MulHigh : Mul, type, {in[0], in[1]});
        return kAdds ? sumWithCarry(c, Add, type, product, in[2]) : product;
    });
}

template <bool kAdds>
void lowerProduct24(StatementContext& c) {
    c.elementwise(kAdds ? 3 : 2, [&](Type type, const std::vector<Operand>& in) {
        const Type wide = doubledType(type);
        const auto low24 = [&](Operand value) {
            const Operand top = c.emit.op(ShiftLeft, type, {value, literal(8)});
            return c.emit.convert(wide, type, c.emit.op(ShiftRight, type, {top, literal(8)}));
        };
        Operand product = c.emit.op(Mul, wide, {low24(in[0]), low24(in[1])});
        if (c.has("hi"))
            product = c.emit.op(ShiftRight, wide, {product, literal(16)});
        return kAdds ? sumWithCarry(c, Add, type, product, in[2]) : product;
    });
}

/// Exact float division and roots, and 64-bit division, branch to a subroutine in machine code.
Operand perhapsBySubroutine(StatementContext& c, DraftStep step) {
    const bool exactFloat = ir::isFloat(step.type) && !c.has("approx") && !c.has("full");
    if (exactFloat || ir::bytesOf(step.type) == 8)
        step.role = DraftStep::Role::Subroutine;
    else if (ir::isFloat(step.type))
        step.mode |= ir::kApproximate;
    return c.emit.emit(std::move(step), 1)[0];
}

template <ir::Opcode kOpcode>
void lowerDivision(StatementContext& c) {
    c.elementwise(2, [&](Type type, std::vector<Operand> in) {
        return perhapsBySubroutine(c, c.emit.prepare(kOpcode, type, std::move(in)));
    });
}

void lowerReciprocal(StatementContext& c) {
    c.elementwise(1, [&](Type type, const std::vector<Operand>& in) {
        return perhapsBySubroutine(c, c.emit.prepare(Div, type, {floatLiteral(type, 1), in[0]}));
    });
}

template <ir::MathFunction kFunction>
void lowerMath(StatementContext& c) {
    if (!ir::isFloat(c.type().scalar))
        throw c.malformed("needs a floating-point type");
    c.elementwise(1, [&](Type type, std::vector<Operand> in) {
        DraftStep step = c.emit.prepare(Math, type, std::move(in));
        step.mode = static_cast<std::uint8_t>(kFunction);
        return perhapsBySubroutine(c, std::move(step));
    });
}

template <ir::Opcode kOpcode>
void lowerUnary(StatementContext& c) {
    c.elementwise(1, [&](Type type, std::vector<Operand> in) {
        return c.emit.op(kOpcode, type, std::move(in));
    });
}

template <ir::Opcode kOpcode>
void lowerExtreme(StatementContext& c) {
    if (c.has("xorsign"))
        return c.unmodelled();
    c.elementwise(c.operandCount() > 3 ? 3 : 2, [&](Type type, const std::vector<Operand>& in) {
        const auto input = [&](std::size_t i) {
            return c.has("abs") ? c.emit.op(Abs, type, {in[i]}) : in[i];
        };
        Operand result = input(0);
        for (std::size_t i = 1; i < in.size(); ++i)
            result = c.emit.op(kOpcode, type, {result, input(i)});
        return clamped(c, type, result);
    });
}

void lowerCopySign(StatementContext& c) {
    c.elementwise(2, [&](Type type, const std::vector<Operand>& in) {
        return c.emit.op(Math, ir::MathFunction::CopySign, type, {in[1], in[0]});
    });
}

void lowerAbsoluteDifference(StatementContext& c) {
    c.elementwise(3, [&](Type type, const std::vector<Operand>& in) {
        const Operand distance =
            c.emit.op(Sub, type,
                      {c.emit.op(Max, type, {in[0], in[1]}), c.emit.op(Min, type, {in[0], in[1]})});
        return c.emit.op(Add, type, {distance, in[2]});
    });
}

/// dp4a and dp2a
template <int kTerms>
void lowerDotProduct(StatementContext& c) {
    const auto first = c.emit.unpack(c.in(1, U32), kTerms, 4 / kTerms);
    const auto second = c.emit.unpack(c.in(2, U32), 4, 1);
    const bool firstSigned = ir::isSigned(c.type(0).scalar);
    const Type firstType = kTerms == 4 ? (firstSigned ? I8 : U8) : (firstSigned ? I16 : U16);
    const Type secondType = ir::isSigned(c.type(1).scalar) ? I8 : U8;
    Operand sum = c.in(3, U32);
    for (int i = 0; i < kTerms; ++i) {
        const Operand byte = second[i + (kTerms == 2 && c.has("hi") ? 2 : 0)];
        sum = c.emit.op(
            MulAdd, I32,
            {c.emit.convert(I32, firstType, first[i]), c.emit.convert(I32, secondType, byte), sum});
    }
    c.out(sum, U32);
}

void lowerFloatTest(StatementContext& c) {
    const Type type = c.type().scalar;
    const Operand size = c.emit.op(Abs, type, {c.in(1, type)});
    const Operand infinity = floatLiteral(type, std::numeric_limits<double>::infinity());
    const Operand smallest = floatLiteral(type, type == F64 ? std::numeric_limits<double>::min()
                                                            : std::numeric_limits<float>::min());
    const auto test = [&](ir::Opcode opcode, Operand other) {
        return c.emit.op(opcode, type, {size, other});
    };
    const Operand subnormal =
        c.emit.op(And, Bool, {test(Less, smallest), test(Greater, literal(0))});
    Operand result = test(Less, infinity);
    if (c.has("infinite"))
        result = test(Equal, infinity);
    else if (c.has("number") || c.has("notanumber"))
        result = test(c.has("number") ? Equal : NotEqual, size);
    else if (c.has("subnormal"))
        result = subnormal;
    else if (c.has("normal"))
        result = c.emit.op(Xor, Bool, {result, subnormal});
    c.out(result, Bool);
}

} // namespace

Handlers arithmeticHandlers() {
    using ir::MathFunction;
    return {{"add", lowerSum<Add>},
            {"addc", lowerSum<Add>},
            {"sub", lowerSum<Sub>},
            {"subc", lowerSum<Sub>},
            {"mul", lowerProduct<false>},
            {"mad", lowerProduct<true>},
            {"madc", lowerProduct<true>},
            {"fma", lowerProduct<true>},
            {"mul24", lowerProduct24<false>},
            {"mad24", lowerProduct24<true>},
            {"div", lowerDivision<Div>},
            {"rem", lowerDivision<Rem>},
            {"rcp", lowerReciprocal},
            {"abs", lowerUnary<Abs>},
            {"neg", lowerUnary<Negate>},
            {"min", lowerExtreme<Min>},
            {"max", lowerExtreme<Max>},
            {"sad", lowerAbsoluteDifference},
            {"dp4a", lowerDotProduct<4>},
            {"dp2a", lowerDotProduct<2>},
            {"copysign", lowerCopySign},
            {"testp", lowerFloatTest},
            {"sqrt", lowerMath<MathFunction::Sqrt>},
            {"rsqrt", lowerMath<MathFunction::Rsqrt>},
            {"sin", lowerMath<MathFunction::Sin>},
            {"cos", lowerMath<MathFunction::Cos>},
            {"lg2", lowerMath<MathFunction::Log2>},
            {"ex2", lowerMath<MathFunction::Exp2>},
            {"tanh", lowerMath<MathFunction::Tanh>}};
}

} // namespace warpscope::ptx
