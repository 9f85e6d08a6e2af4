#pragma once

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

struct ElementType {
    std::string name = "float";
    int bytes = 4;
    ir::Type scalar = ir::Type::F32; ///< Of its first member.
};

/// A kernel's parameter, or one scalar member of a struct that is passed by value.
struct ParameterSlot {
    std::string name;
    int parameter = 0;
    std::uint64_t offsetBytes = 0; ///< Within the parameter.
    ir::Type type = ir::Type::I32;
    std::optional<ElementType> pointee; ///< If set, it gets a buffer when no argument is given.
    SourceRange range;
};

struct KernelSignature {
    std::string name;
    std::vector<ParameterSlot> scalars;
};

/// Those sizes of a tensor that host code shows, by axis.
using TensorSizes = std::map<std::size_t, std::int64_t>;

/// What nobody gave, and is guessed once the kernel's code is at hand.
struct Gaps {
    bool block = false;
    bool grid = false;
    bool sharedBytes = false;
    bool inHostCode = false; ///< Host code makes the launch, with values that are unknown.
    std::vector<std::size_t> arguments; ///< In rising order.
    std::vector<ir::ArrayId> buffers;   ///< Made for its pointers, and not filled.
};

/// A texture that host code makes or binds, or that an earlier lowering of the kernel assumed.
struct KnownTexture {
    std::string name;
    bool isReference = false;
    bool isFromHost = false;
    bool isSampledAsGiven = false;
    ir::Texture texture;               ///< A size that is not known is zero.
    const void* allocation = nullptr;  ///< Textures on the same memory share it.
    std::optional<ir::ArrayId> buffer; ///< If the kernel also has a pointer to that memory.
    std::uint64_t bytes = 0;           ///< Of the allocation, or zero.
    decltype(ir::Array::fill) values;
    SourceRange range;
};

struct PlannedLaunch {
    /// The name is a C++ name expression, "ns::add<float, 16>". A parameter whose type is beyond
    /// the built-in language has no slots, unless it is a pointer.
    KernelSignature kernel;
    ir::Launch launch; ///< An argument per slot. The front end adds the kernel.
    /// False if nothing says how much dynamic shared memory there is, so that it is as large as
    /// reached.
    bool sharedBytesKnown = true;
    Gaps gaps;
    std::vector<KnownTexture> textures;
    std::map<std::string, std::uint64_t> boundReferences; ///< The handle that each name got.
    std::vector<TensorSizes> tensorSizes; ///< By parameter, as far as host code has arguments.
};

} // namespace warpscope::source
