#pragma once

#include "model/advice/buffer_lines.h"
#include "model/advice/subject.h"

#include <mutex>

namespace warpscope::advice {

/// Runs the original and an edit with all values computed, on distinct inputs, and compares what
/// they store. The original is run once, when first needed. It may be used from several threads.
class ResultChecker {
public:
    explicit ResultChecker(const Run& baseline) : baseline_(baseline) {}

    /// Nothing if the results differ, or if a speculative edit could not be compared.
    std::optional<ResultCheck> check(const Candidate& candidate, const RunOptions& options);
    /// Whether checking such an edit needs more than a corner of a large launch.
    bool isSlowFor(FixKind kind) const;

private:
    /// How much of the scenario is computed.
    enum class Extent { Whole, FirstBlocks, SmallerSize };

    using Sizes = std::map<std::string, std::string>; ///< Values for the parameters that set them.

    struct Original {
        std::once_flag once;
        Sizes sizes;
        std::optional<Run> run;
    };

    void chooseInputs(const RunOptions& options);
    Sizes smallerSizesFor(Scenario scenario, std::uint64_t instructions, std::uint64_t wanted,
                          const RunOptions& options) const;
    void computeOriginal(Extent extent, const RunOptions& options);
    Run compute(std::string text, Extent extent, const RunOptions& options) const;
    /// Nothing if the results differ.
    std::optional<ResultCheck> compare(const Fix& fix, Extent extent, const RunOptions& options);

    const Run& baseline_;
    std::once_flag inputsChosen_;
    std::optional<Contents> madeUp_;

    std::array<Original, 3> originals_; ///< By extent.
};

/// An edit that adds one has broken something: a bound, a barrier, an initialisation.
std::size_t warningCount(const Run& run);

} // namespace warpscope::advice
