#pragma once

#include "model/advice/advisor.h"
#include "model/advice/layout.h"

namespace warpscope::advice {

/// One access of the source, over all launches, with some of its requests.
struct Access {
    Site site;
    Tally tally;
    std::uint32_t launch = 0; ///< The first that makes it.
    std::vector<Request> samples;

    bool costly() const;
    /// The distance in bytes between most neighbouring lanes, if there is one.
    std::optional<std::int64_t> laneStride() const;
};

/// Transactions and sectors together, since GPUs differ in which of them shows waste.
double burdenOf(const Demand& demand);

/// A fix that has not been simulated yet.
struct Candidate {
    Fix fix;
    int array = -1; ///< The one that it is for, or -1 for the whole kernel.
    /// Only a comparison of results can show that it is right, so it needs some.
    bool speculative = false;
    std::string directive; ///< The setting or parameter that it sets, if any.
};

/// The scenario under advice, and what has been proposed for it.
class Subject {
public:
    /// The run must have a recording, and must outlive this.
    Subject(const Run& run, const RunOptions& options);

    const Run& run() const { return run_; }
    const Code& code() const { return code_; }
    const std::vector<Access>& accesses() const { return accesses_; }
    std::vector<const Access*> accessesTo(int array) const;
    /// The arrays of a space that have a costly access, worst first.
    std::vector<int> costlyArrays(Space space) const;
    const ArrayInfo& array(int index) const { return run_.report.arrays[index]; }
    /// The token that names a shared or local array, in its declaration if it has one.
    std::optional<std::size_t> nameOf(const ArrayInfo& array) const;

    /// The array's burden under a layout over its burden now, from the samples alone.
    double burdenUnder(int array, const Layout& layout) const;
    /// The first of the layouts that lower the burden most, if any does so by enough to matter.
    std::optional<Layout> bestLayout(int array, const std::vector<Layout>& layouts) const;

    Candidate& propose(FixKind kind, int array, std::string title, std::string explanation,
                       std::string text);
    /// Notes that a fix was found but could not be written.
    void blockedAt(int array, std::string_view fix, std::optional<std::size_t> token);

    std::vector<Candidate> candidates;
    std::map<int, std::string> obstacles; ///< A sentence, by array.

private:
    void takeSamples(const Run& recorded);

    const Run& run_;
    Code code_;
    std::vector<Access> accesses_;
};

bool isKernelOf(const Code& code, const Function& function, const LaunchReport& launch);

/// A fix must save at least this share of what it aims at.
inline constexpr double kLeastGain = 0.08;

void proposeSharedLayouts(Subject& subject);
void proposeThreadMappings(Subject& subject);
void proposeGlobalLayouts(Subject& subject);
void proposeSharedForLocal(Subject& subject);
void proposeStagedTranspose(Subject& subject);
void proposeSharedTiles(Subject& subject);
void proposeCacheChoices(Subject& subject);
void proposeParameters(Subject& subject);

} // namespace warpscope::advice
