#pragma once

#include "model/cuda/lowering/templates.h"

#include <limits>

namespace warpscope::source {

/// The values that host code gives a buffer.
struct HostValues {
    std::string formula; ///< As a `//@ buffer` line would have it.
    const Token* place = nullptr;
    std::int64_t mostElements = std::numeric_limits<std::int64_t>::max();
    std::int64_t mostBytes = std::numeric_limits<std::int64_t>::max();
};

struct HostBuffer {
    std::optional<std::int64_t> bytes;
    std::optional<HostValues> values;
};

/// As much as is known of an argument. Host code may show a type without a value.
struct Argument {
    std::optional<Value> value;
    std::optional<CType> type;
    const Expr* expr = nullptr;
    std::string hostPointer; ///< "in" for `in`, `in + 3` or `&in[3]` in host code.
    std::int64_t offsetBytes = 0;
    HostBuffer hostBuffer;
};

using HostGuess = std::pair<const Token*, std::int64_t>;

/// A launch as a directive or host code writes it, with gaps for what is not known.
struct LaunchRequest {
    enum class Origin { None, Directive, HostCode };

    Origin origin = Origin::None;
    std::string kernel;
    TemplateValues templateValues;
    std::optional<Dim3> grid;
    std::optional<Dim3> block;
    std::optional<std::uint64_t> sharedBytes;
    std::vector<Argument> arguments;
    /// The host variables for want of which the grid and the block are not known, if any.
    const Token* gridCulprit = nullptr;
    const Token* blockCulprit = nullptr;
    /// The unknown host variable of a `switch`, with the value that leads to this launch's case.
    std::optional<HostGuess> caseValue;
    const Token* token = nullptr;
    SourceRange range;
    bool ruledOut = false; ///< It lies in a branch that the program is known not to take.
};

/// Reads `kernel<T><<<grid, block, bytes>>>(arguments)` in the current scope. On the host, a part
/// that cannot be evaluated is left as a gap.
LaunchRequest readLaunch(Context& c, Parser& parser);
/// From a number or a dim3, or from up to three numbers.
Dim3 evaluateShape(Context& c, std::span<const Expr* const> parts, const std::string& what);

} // namespace warpscope::source
