#pragma once

#include "model/advice/code.h"

namespace warpscope::advice {

/// The tokens that a kernel may run: its own, and those of every function, macro and struct of the
/// file that it names, and so on. It goes by names alone, so it covers branches that no launch
/// takes and both sides of an #if.
class Reach {
public:
    Reach(const Code& code, const Function& kernel);
    /// All of a snippet.
    explicit Reach(const Code& code);

    bool contains(std::size_t token) const { return token < reached_.size() && reached_[token]; }
    std::vector<std::size_t> tokens() const;

    /// Where it matters which threads share a warp, or where code is called that we cannot see.
    std::optional<std::size_t> firstWarpDependence() const;
    /// An atomic, a barrier, a fence or printing.
    std::optional<std::size_t> firstSideEffect() const;

private:
    bool isCallAt(std::size_t token) const;

    const Code& code_;
    std::vector<bool> reached_;
};

/// The kernels that reach any of these tokens. One that lies in no function or macro, as in a
/// struct or a declaration for the whole file, counts for every kernel.
std::vector<const Function*> kernelsReaching(const Code& code,
                                             const std::vector<std::size_t>& tokens);

} // namespace warpscope::advice
