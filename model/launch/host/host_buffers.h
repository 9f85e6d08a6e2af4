#pragma once

// What host code's pointers point to: the size that was allocated, and the values that a simple
// loop gave it. Whatever else is done with a pointer makes its values unknown again.

#include "model/launch/host/host_variables.h"
#include "model/launch/request/launch_request.h"
#include "model/tokens/token_patterns.h"

namespace warpscope::source {

class HostBuffers {
public:
    /// Pointers to one buffer share it.
    using Pointers = std::map<std::string, std::shared_ptr<HostBuffer>>;

    HostBuffers(Context& c, HostVariables& variables) : c(c), variables(variables) {}

    /// Made when it is first asked for.
    const std::shared_ptr<HostBuffer>& named(const std::string& pointer);
    /// The one that `p`, `(T*)p`, `&p[0]` or `p.data()` means. Null for any other tokens.
    std::shared_ptr<HostBuffer> meantBy(const Token* at, const Token* end);

    /// Follows cudaMalloc, cudaMemcpy and cudaMemset among the tokens of a statement.
    void follow(const Token* at, const Token* end);
    /// Follows `for (int i = 0; i < n; ++i) a[i] = formula;`, also with several such statements.
    void followLoop(const Token* loop, const Token* end);

    Pointers pointers;

private:
    bool followCall(const Token* name);
    bool followPitchedAllocation(std::span<const TokenSpan> arguments);
    void forget(const Token* at, const Token* end);
    std::optional<std::string> formulaOf(const Token* at, const Token* end,
                                         const Token& index) const;

    Context& c;
    HostVariables& variables;
};

} // namespace warpscope::source
