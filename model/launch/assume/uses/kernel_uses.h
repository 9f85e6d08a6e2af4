#pragma once

// How a kernel uses its indices, scalars and loaded values: each address and each condition as a
// polynomial. `a[row * n + k]` in a loop becomes 4·n·blockIdx.x·blockDim.x + 4·n·threadIdx.x +
// 4·turn, which shows that n is the length of a row.
//
// It serves only to choose what nobody gave. So it ignores overflow and reads a few operations
// loosely: a misreading costs no more than a poorer guess.

#include "model/ir/ir.h"
#include "model/launch/assume/uses/polynomial.h"

#include <map>

namespace warpscope::assume {

/// What a value changes with, as bits. A value with none is the same throughout a launch.
using Sources = unsigned;
constexpr Sources threadSource(int axis) {
    return 1U << axis;
}
constexpr Sources blockSource(int axis) {
    return 8U << axis;
}
inline constexpr Sources kFromThread = 7;
inline constexpr Sources kFromBlock = 7 << 3;
inline constexpr Sources kFromLoop = 1 << 6;
inline constexpr Sources kFromMemory = 1 << 7;

struct Atom {
    enum class Kind {
        // `index` is the axis.
        Thread,
        Block,
        BlockSize,
        GridSize,

        Scalar,  ///< `index` is its place among the launch's scalars.
        Array,   ///< The start of array `index`.
        Turn,    ///< How often loop `index` has gone round.
        Carried, ///< A variable of loop `index` that starts at `a`, and is `b` in the next turn.
        Loaded,  ///< What access `index` reads at the address `a`.

        // Of `a` and `b`.
        Quotient,
        Remainder,
        Least,
        Greatest,
        Either,
        Other,

        // Of `a`.
        PowerOfTwo,
        Negative,
        Zero,
        NotZero,
    };

    Kind kind = Kind::Other;
    std::size_t index = 0;
    Polynomial a;
    Polynomial b;
    Sources sources = 0;

    bool isCondition() const { return kind >= Kind::Negative; }
};

/// Conditions that hold, in rising order.
using Guards = std::vector<AtomId>;

struct Loop {
    std::optional<std::size_t> outer;
    Guards continuesIf;
    bool testsLast = false; ///< As do-while does, so it runs once more than its test passes.
};

struct Access {
    std::optional<ir::ArrayId> array;
    Polynomial offset; ///< In bytes. It is the whole address if the array is not known.
    ir::Opcode opcode = ir::Opcode::Load;
    ir::AtomicOp atomicOp = ir::AtomicOp::Add;
    ir::Type type = ir::Type::F32;
    int bytes = 4;
    /// Only values that decide an address or a branch are followed.
    std::vector<Polynomial> results;
    std::optional<Polynomial> stored; ///< For a compare-and-swap, what it expects.
    Guards guards;
    std::optional<std::size_t> loop;
    ir::BlockId block = 0;
    std::size_t instruction = 0;
    bool isClamped = false; ///< A test picks part of its address, so its range is overstated.

    bool writes() const { return opcode != ir::Opcode::Load && opcode != ir::Opcode::LoadMatrix; }
};

struct KernelUses {
    std::vector<Atom> atoms;
    std::vector<Access> accesses;
    std::vector<Loop> loops;
    std::vector<AtomId> comparisons; ///< As written: each may decide in either sense.
    std::vector<AtomId> used;        ///< All atoms behind the accesses and comparisons.

    Sources sourcesOf(const Term& term) const;
    Sources sourcesOf(const Polynomial& value) const;
    bool has(const Term& term, Atom::Kind kind) const;
    /// The atoms of a value, those that they are made of, and so on, in rising order. It does not
    /// go on from a loaded value to its address.
    std::vector<AtomId> atomsBehind(const Polynomial& value) const;
    bool dependsOn(const Polynomial& value, Atom::Kind kind) const;
};

/// An array and an offset in it.
using Place = std::pair<ir::ArrayId, std::uint64_t>;

/// Where a kernel finds the launch's scalars, which are given by their numbers.
struct ScalarHomes {
    std::map<ir::Reg, std::size_t> registers;
    std::map<Place, std::size_t> memory;
};

/// The kernel must have its blocks arranged and be sliced. One that is too large to study between
/// two keystrokes has no uses.
KernelUses findUses(const ir::Kernel& kernel, const std::vector<ir::Array>& arrays,
                    const ScalarHomes& scalars);

} // namespace warpscope::assume
