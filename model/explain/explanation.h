#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

enum class Verdict { Ideal, Wasteful, Costly };

/// Judges transactions over the ideal number.
Verdict verdictOf(double cost);

/// One request in plain words. None of it is markup.
struct Explanation {
    Verdict verdict = Verdict::Ideal;
    std::string headline; ///< "4 transactions, where 1 would do"
    std::string detail;   ///< Why, with this request's arithmetic, and what the caches did.
    std::string caveat;   ///< The guesses that decide this access's cost, if any do.
    std::string fix;      ///< Empty if there is nothing to gain.
    /// The toggle that the fix recommends, if any, as setSetting takes it: {"dlcm", "cg"}.
    std::optional<std::pair<std::string, std::string>> setting;
};

Explanation explain(const Run& run, const Step& step);

/// The profiler's figure, which is not the "n-way" of one request. Empty if there are none.
std::string describeBankConflicts(const Gpu& gpu, const LaunchReport& launch);

/// Asks for the headline's figure without giving it away.
std::string questionFor(const Run& run, const Step& step);

/// What the profiler counts for such a request: "transaction", "sector", "wavefront" or "pass".
const char* costUnitOf(const Gpu& gpu, Space space);

/// "first touch", "set conflict"
const char* nameOf(MissCause cause);

} // namespace warpscope
