#pragma once

// The warp-level IR that both front ends produce.
//
// A kernel is a graph of blocks over mutable registers, with every call inlined. Blocks may come in
// any order, and registers start at zero. A register holds 64 untyped bits per lane: an instruction
// reads the low bits that its type asks for, and the bits above its result mean nothing. Bool is
// the lowest bit, and floats are their IEEE patterns.
//
// A pointer is a U64 that names its array (see pointerTo), so loads and stores need no address
// space and every access can be checked against its array's bounds.

#include "model/base/dim3.h"
#include "model/ir/texture.h"
#include "model/ir/timed_code.h"
#include "model/memory/site.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace warpscope::ir {

enum class Type : std::uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64 };

inline constexpr std::array<std::uint8_t, 13> kTypeBytes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};

constexpr int bytesOf(Type type) {
    return kTypeBytes[static_cast<int>(type)];
}
constexpr bool isFloat(Type type) {
    return type >= Type::F16;
}
constexpr bool isSigned(Type type) {
    return type == Type::I8 || type == Type::I16 || type == Type::I32 || type == Type::I64;
}

using Reg = std::uint32_t;
using BlockId = std::uint32_t;
using ArrayId = std::uint32_t;

inline constexpr int kArrayShift = 40;
/// The first byte of an array. Only its low 40 bits survive a cast to a narrower integer.
constexpr std::uint64_t pointerTo(ArrayId array) {
    return (std::uint64_t{array} + 1) << kArrayShift;
}

struct Operand {
    enum class Kind : std::uint8_t {
        Register,
        Constant,
        Pointer, ///< A constant that points into an array. The slice follows only these.
    };

    Kind kind = Kind::Constant;
    std::uint64_t bits = 0; ///< The register's number, or the value.

    static Operand reg(Reg number) { return {Kind::Register, number}; }
    static Operand constant(std::uint64_t value) { return {Kind::Constant, value}; }
    static Operand pointer(ArrayId array, std::int64_t offsetBytes = 0) {
        return {Kind::Pointer, pointerTo(array) + static_cast<std::uint64_t>(offsetBytes)};
    }
    bool isRegister() const { return kind == Kind::Register; }
    bool operator==(const Operand&) const = default;
};

enum class Opcode : std::uint8_t {
    // Pure, lane by lane, on operands of the instruction's type.
    Move,
    Add,
    Sub,
    Mul,
    MulHigh, ///< The upper half of the double-width product.
    Div,     ///< By integer zero, an error in the run.
    Rem,
    Negate,
    Abs,
    Min,
    Max,
    MulAdd, ///< a * b + c, fused for floats.
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,  ///< The count is a U32. A count past the width shifts everything out, as in PTX.
    ShiftRight, ///< Arithmetic for signed types.
    // These yield a Bool. NotEqual alone is true of a NaN.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Select, ///< Bool, then the values for true and for false.
    /// From `from` to `type`. To Bool is "not zero". Float to integer saturates, and rounds by the
    /// Rounding in `mode`.
    Convert,
    PopCount,
    LeadingZeros, ///< These two yield a U32.
    ReverseBits,
    Math, ///< The MathFunction in `mode`.

    Special, ///< The SpecialRegister in `mode`, as a U32.
    /// A value that is not modelled, described by `note`. It is an error only if it decides an
    /// address or a branch. The Unmodelled in `mode` tells the clock what takes the time.
    Unknown,

    /// Pointer. Each result takes the next element of `type`: a float4 has four. A second operand,
    /// a U32, says that a lane reads only so many of the bytes. A third makes it the first half of
    /// a cp.async, and is the shared pointer of the AsyncCopy that follows.
    Load,
    Store, ///< Pointer, then the elements.
    /// Pointer, then a value for each element. CompareSwap has the expected elements and then the
    /// desired ones. AtomicOp in `mode`. Its request is a reduction if nothing reads its results.
    Atomic,
    /// ldmatrix: a pointer per row, and a U32 result per matrix (1, 2 or 4). `mode` 1 transposes.
    LoadMatrix,
    StoreMatrix, ///< stmatrix: the pointer, then a U32 per matrix.

    // Accesses whose operands after the first are no elements. Their other pointers name their
    // arrays as the first does, and model/ir/transfers.h gives each operand's place.
    Prefetch,    ///< Pointer.
    AsyncCopy,   ///< The shared half of cp.async. It moves the values. `mode` is its bytes.
    BulkCopy,    ///< cp.async.bulk, once for each active lane. The Op in `mode`.
    TensorCopy,  ///< The same through a tensor map.
    ReadOperand, ///< What wgmma or tcgen05 reads of one operand in shared memory.
    /// A handle and three coordinates of type `from`. Each result is a channel. TexelMode in
    /// `mode`.
    LoadTexel,
    StoreTexel, ///< The same, and then the values.

    // Between the lanes that are running together.
    Shuffle,    ///< Value, lane or distance, width. ShuffleMode in `mode`. A second result says "in
                ///< range".
    Vote,       ///< Bool, member mask. VoteMode in `mode`.
    Match,      ///< Value, member mask. Yields the mask of lanes with the same value.
    WarpReduce, ///< Value, member mask. AtomicOp in `mode`.
    WarpSync,   ///< __syncwarp
    /// __syncthreads. With a Bool operand it yields how many threads passed true, as a U32. Any
    /// other `mode` is a SyncMode of model/ir/transfers.h: named, cluster and memory barriers.
    Barrier,

    // A hidden stack per lane, which makes no requests. A front end builds recursion from it.
    Push,
    Pop,
    Fail, ///< Stops the run with `note` as the error: a failed assert, a trap.
};

enum class Unmodelled : std::uint8_t {
    Value,
    Product, ///< mma. `from` has the width of its operands, here and in the next.
    WarpgroupProduct,
    // These have no result. The operand of the last two is how many groups may stay on their way.
    CommitCopies,
    AwaitCopies,
    AwaitProducts,
};
enum class Rounding : std::uint8_t { TowardZero, NearestEven, Down, Up };
enum class SpecialRegister : std::uint8_t {
    ThreadX,
    ThreadY,
    ThreadZ,
    BlockX,
    BlockY,
    BlockZ,
    BlockDimX,
    BlockDimY,
    BlockDimZ,
    GridDimX,
    GridDimY,
    GridDimZ,
    Lane,
    Warp,
    Sm,
    ActiveMask,
    DynamicSharedBytes,
    ClusterDimX,
    ClusterDimY,
    ClusterDimZ,
    Clock, ///< Rises as the warp runs. It is not a time.
};
enum class AtomicOp : std::uint8_t {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareSwap,
    Increment,
    Decrement
};
enum class ShuffleMode : std::uint8_t { Index, Up, Down, Butterfly };
enum class VoteMode : std::uint8_t { All, Any, Uniform, Ballot };
enum class MathFunction : std::uint8_t {
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    Tgamma,
    Lgamma,
    Floor,
    Ceil,
    Trunc,
    Round,
    Rint,
    // Of two operands.
    Pow,
    Atan2,
    Hypot,
    CopySign,
    Remainder,
};

/// In the `mode` of a Math or a Div, it asks for the fast version. Only the clock tells them apart.
inline constexpr std::uint8_t kApproximate = 0x80;

inline constexpr std::uint32_t kNoSite = ~std::uint32_t{0};
/// A Load's `mode` has a bit for each element that the assembler reads though the source may not.
/// Those are not checked for races. This is the bit of the first.
inline constexpr std::uint8_t kSpeculativeLoad = 1;

/// What the slice found out about the values that an access writes to memory.
enum class Written : std::uint8_t {
    Ignored,
    Needed,
    Unknown, ///< They go where needed values lie too, but are not modelled, so none may be read.
};

struct Instruction {
    Opcode opcode = Opcode::Move;
    Type type = Type::U64;
    std::vector<Reg> results;
    std::vector<Operand> operands;
    std::uint8_t mode = 0;
    Type from = Type::U64;
    /// Index in Kernel::sites, whose range, text and cache operator are used. The request's width
    /// is that of the elements, which must come to a power of two up to 32 bytes and be aligned to
    /// it. An access without a site moves values and makes no request.
    std::uint32_t site = kNoSite;
    SourceRange range;
    std::string note;
    std::uint32_t flops = 0; ///< Per lane, for an Unknown. Float arithmetic is counted without it.
    /// Set on an Unknown that moves data which is not counted. `note` is then the warning.
    std::string_view uncountedCode;
    std::uint16_t l2FetchBytes = 0; ///< The hint of a Load: 128 for `.L2::128B`.
    Written written = Written::Ignored;
    /// A bit for each operand that is a constant only in this launch, unknown to a compiler.
    std::uint8_t fromLaunch = 0;
    std::uint32_t timedOp = kNoTimedOp; ///< TimedOp::id of what issues it.
};

struct Terminator {
    enum class Kind : std::uint8_t {
        Exit,      ///< The end of the kernel.
        EarlyExit, ///< A return statement before the end: nobody expects these threads at a
                   ///< barrier.
        Jump,
        Branch,
    };

    Kind kind = Kind::Exit;
    Operand condition;
    BlockId target = 0; ///< Of a jump, or where the condition holds.
    BlockId otherwise = 0;
    SourceRange range;
    /// On the edge that repeats a loop: the copies of its body that `#pragma unroll` asks for.
    /// Zero leaves that to the compiler.
    std::uint32_t unroll = 0;
};

inline constexpr std::uint32_t kUnrollFully = ~std::uint32_t{0};

struct Block {
    std::vector<Instruction> instructions;
    Terminator terminator;
    std::vector<OpRange> machineCode; ///< The parts of Kernel::machineCode that start in it.
};

/// What the type of a kernel's parameter promises to a compiler.
struct PointerParameter {
    Reg reg = 0;
    std::uint32_t alignmentBytes = 1;
    bool restricted = false;
};

/// A struct that is passed by value and read through its address, where the parameters lie.
struct ParameterArray {
    struct Member {
        std::size_t parameter = 0; ///< Index in Kernel::parameters.
        std::uint64_t offsetBytes = 0;
        int bytes = 0;

        bool operator==(const Member&) const = default;
    };

    ArrayId array = 0;
    std::vector<Member> members; ///< By offset. Empty if its layout is not known.
};

struct Kernel {
    std::string name;
    std::vector<Block> blocks; ///< The first is the entry.
    std::uint32_t registerCount = 0;
    std::vector<Reg> parameters; ///< A struct passed by value takes one per scalar member.
    std::vector<Site> sites;     ///< Space, operation, width and array are filled in by the run.
    std::uint64_t staticSharedBytes = 0;
    std::uint64_t localBytes = 0;
    int hardwareRegisters = 0; ///< From the assembler's report, or zero.
    std::vector<ParameterArray> parameterArrays;
    std::vector<PointerParameter> pointers;
    std::uint64_t mostThreads = 0;    ///< In a block, from __launch_bounds__ or .maxntid, or zero.
    Dim3 requiredBlock{0};            ///< From .reqntid. It has no threads if any block will do.
    Dim3 requiredCluster{0};          ///< From __cluster_dims__, likewise.
    std::vector<TimedOp> machineCode; ///< Empty unless the assembler has said how it is issued.
    bool isAsWritten = false;         ///< No compiler has removed or merged its accesses.
};

struct Array {
    /// The front end lays shared, local and constant arrays out by their `base`, and shared arrays
    /// that overlap there share their values. The run places global ones.
    ArrayInfo info;
    enum class Size {
        Fixed,
        AsReached,     ///< As large as the kernels reach.
        DynamicShared, ///< From `base` to the end of the launch's shared memory.
    } size = Size::Fixed;
    Type elementType = Type::F32; ///< Of its scalars, for making up test values.
    /// Writes the initial bytes from an offset on, a page at a time. It may be called from any
    /// thread and may throw InputError. Without it the array holds zeros that nobody gave.
    std::function<void(std::uint64_t offsetBytes, std::span<std::byte> bytes)> fill;
    bool declaredAsZeros = false;  ///< By a buffer line without values, so none are guessed.
    std::vector<ArrayId> pointees; ///< The arrays that its initial values point into.
    std::vector<Texture> textures;
    bool externShared = false; ///< Those of one kernel are names for the same bytes.
};

struct Launch {
    std::shared_ptr<const Kernel> kernel;
    Dim3 grid;
    Dim3 block;
    std::uint64_t dynamicSharedBytes = 0;
    std::vector<Operand> arguments; ///< A constant or pointer per parameter.
    SourceRange range;
    std::optional<Dim3> cluster; ///< From a flag, a directive or host code.

    /// In blocks: its own, or its kernel's, or a single block.
    Dim3 clusterShape() const {
        return cluster.value_or(kernel->requiredCluster.count() != 0 ? kernel->requiredCluster
                                                                     : Dim3{});
    }
};

struct Program {
    std::vector<Array> arrays;
    std::vector<Launch> launches;
};

} // namespace warpscope::ir
