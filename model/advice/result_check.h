#pragma once

// Decides whether an edit may be applied. Most edits are right by their construction, for any
// launch or for launches of a stated shape; running both versions then only guards against our
// misreading the code, so part of a large launch is enough. An edit on trial has nothing else to
// speak for it: every launch of the file must be known, and compared whole.

#include "model/advice/buffer_lines.h"
#include "model/advice/given_launches.h"
#include "model/advice/subject.h"

#include <mutex>

namespace warpscope::advice {

/// It may be used from several threads. Each run of the original is made once, when first needed.
class ResultChecker {
public:
    ResultChecker(const Subject& subject, const RunOptions& options);

    /// Fills in the fix's check, condition and doubt. Returns why it must not be offered, to follow
    /// "saves memory work, but", or nothing.
    std::optional<std::string> check(Candidate& candidate, const RunOptions& options);
    /// Whether checking an edit needs more than a corner of a large launch.
    bool isSlowFor(const Candidate& candidate) const;

private:
    /// What is computed of a set of launches.
    enum class Extent {
        Whole,
        FirstBlocks,
        SmallerSize,
        OtherSizes, ///< Unequal and ragged ones, in place of those that were assumed.
        OtherBlock, ///< Those in reverse order, and another block if it was assumed too.
    };

    /// A run of the original with every value computed, and how to run an edit alike.
    struct Reference {
        std::once_flag once;
        const LaunchSet* set = nullptr;
        bool firstBlocks = false;
        std::optional<Contents> madeUp;
        Overrides overrides;
        std::optional<Run> run;

        Scenario scenarioFor(const std::string& text) const;
    };

    const Reference& referenceFor(const LaunchSet& set, Extent extent, bool asWritten,
                                  const RunOptions& options);
    void prepare(Reference& reference, Extent extent, const RunOptions& options) const;
    /// These give nothing if the results differ.
    std::optional<ResultCheck> compare(const Candidate& candidate, const LaunchSet& set,
                                       Extent extent, const RunOptions& options);
    std::optional<ResultCheck> compareSet(const Candidate& candidate, const LaunchSet& set,
                                          bool whole, const RunOptions& options);
    bool holdsForOtherValues(const Candidate& candidate, const RunOptions& options);
    bool agreesWithItsEquivalent(const Candidate& candidate, const RunOptions& options) const;

    const Subject& subject_;
    GivenLaunches launches_;
    std::mutex mutex_;
    std::map<std::tuple<const LaunchSet*, Extent, bool>, Reference> references_;
};

/// An edit that adds one has broken something: a bound, a barrier, an initialisation.
std::size_t warningCount(const Run& run);

/// Guesses are read off the code, so an edit may change them. This runs it under the original's
/// values and, if `sameShape` is set, its grid and block.
Run simulateWithGuessesOf(const Run& original, Scenario edited, bool sameShape,
                          const RunOptions& options);

} // namespace warpscope::advice
