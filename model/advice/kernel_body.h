#pragma once

// A kernel of the plain kind, in which each thread finds its element, checks that it is in range
// and works on it. Fixes that add barriers take such a kernel apart and write it anew.

#include "model/advice/rewrite.h"
#include "model/advice/statements.h"
#include "model/advice/subject.h"

namespace warpscope::advice {

struct KernelBody {
    const Function* function = nullptr;
    Span braces;                ///< With both of them.
    std::vector<Span> prologue; ///< The statements before the guards.
    std::vector<Guard> guards;
    std::vector<Span> guardHeads; ///< Each `if`, up to the work.
    std::vector<Span> work;
};

/// Nothing if the kernel is in another file, or has shared memory, barriers, atomics, other exits,
/// work between the lanes of a warp, or helpers that do more than compute.
std::optional<KernelBody> plainBodyOf(const Code& code, const LaunchReport& launch);
/// Tiles have the sizes of one block.
Premise blockShapePremise(const Dim3& block);

/// The pointer parameter that a token names, or null.
const Declaration* pointerParameterAt(const Code& code, std::size_t token);
/// Without `const` and the like.
std::string elementTypeOf(const Code& code, const Declaration& pointer);

/// Writes a kernel's body line by line, indented as the kernel is.
class BodyWriter {
public:
    BodyWriter(const Code& code, const KernelBody& body);

    void line(std::string_view text);
    /// Writes "head {" and indents what follows.
    void open(std::string_view head);
    void close();
    /// As `edits` leave it, with its comments.
    void statement(const Rewrite& edits, Span span);
    /// The comments among tokens that are not written again.
    void commentsOf(Span span);
    /// "a && b", or nothing if there are no guards.
    std::string condition(const Rewrite& edits, std::span<const Guard> guards) const;

    /// The whole text, with this body and without the declarations that it no longer uses.
    std::string finish() const;

private:
    const Code& code_;
    Span braces_;
    std::string step_;
    int depth_ = 1;
    std::string text_;
};

} // namespace warpscope::advice
