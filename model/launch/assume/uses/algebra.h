#pragma once

// The pure instructions on polynomials. What is not a sum or a product becomes an atom.

#include "model/launch/assume/uses/kernel_uses.h"

#include <array>
#include <span>
#include <tuple>

namespace warpscope::assume {

Guards unionOf(const Guards& a, const Guards& b);
Guards commonTo(const Guards& a, const Guards& b);

class Algebra {
public:
    /// A value, and what holds where it is chosen.
    using Option = std::pair<Polynomial, Guards>;

    explicit Algebra(KernelUses& uses) : uses(uses) {}

    /// The same parts give the same atom, so that a value cancels against its repeat.
    AtomId atom(Atom::Kind kind, std::size_t index = 0, const Polynomial& a = {},
                const Polynomial& b = {}, Sources moreSources = 0);
    /// One that equals no other.
    AtomId freshAtom(Atom atom);
    /// A constant or a pointer, read as a value of the type.
    Polynomial literal(const ir::Operand& operand, ir::Type type);
    Polynomial special(ir::SpecialRegister which);
    Polynomial result(const ir::Instruction& instruction, std::span<const Polynomial> in);
    Polynomial isTrue(const Polynomial& value) {
        return comparison({.opcode = ir::Opcode::NotEqual}, value);
    }
    Polynomial oneOf(std::span<const Option> options);
    /// The conditions that hold when a Bool has that truth.
    Guards impliedBy(const Polynomial& value, bool truth);

private:
    Polynomial made(Atom::Kind kind, const Polynomial& a, const Polynomial& b = {});
    Polynomial arithmetic(const ir::Instruction& instruction, std::span<const Polynomial> in);
    Polynomial logic(ir::Opcode opcode, const Polynomial& a, const Polynomial& b);
    Polynomial comparison(const ir::Instruction& instruction, const Polynomial& difference);
    Polynomial condition(Atom::Kind kind, const Polynomial& value);
    Polynomial quotient(const Polynomial& a, const Polynomial& b);
    Polynomial masked(const Polynomial& a, const Polynomial& mask);
    Polynomial powerOfTwo(const Polynomial& exponent);

    KernelUses& uses;
    std::map<std::tuple<Atom::Kind, std::size_t, Polynomial, Polynomial>, AtomId> numbers;
    std::map<AtomId, std::array<Guards, 2>> implications; ///< When it is false, and when true.
};

} // namespace warpscope::assume
