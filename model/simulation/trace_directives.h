#pragma once

// What a scenario may say about its trace, beside the settings:
//
//   //@ array 0x7f1269c00000 weights                 names the array that starts at an address
//   //@ array shared:0 float tile[32][33]            also gives its type and shape
//   //@ cache weights cg
//   //@ kernel transpose                             replays only that kernel's launches

#include "model/scenario/scenario.h"

namespace warpscope {

struct TraceDirectives {
    struct Cache {
        std::string array;
        CacheOp cacheOp = CacheOp::Default;
        SourceRange range;
    };

    SourceRange traceRange;
    std::vector<ArrayInfo> arrays; ///< Those without a shape have no size yet.
    std::vector<Cache> caches;
    std::optional<std::string> kernel;
};

/// Warns of what has no effect on a trace. Throws InputError.
TraceDirectives readTraceDirectives(const Scenario& scenario, Diagnostics& diagnostics);

/// The text with one of its trace's arrays renamed. The new name must be a C identifier.
std::string withTraceArrayName(std::string_view text, const ArrayInfo& array,
                               std::string_view name);

} // namespace warpscope
