#pragma once

#include "model/advice/subject.h"

namespace warpscope::advice {

/// Says what is wrong with each costly access, and which fixes help it or why none does.
/// `refusals` holds a sentence, by array, on a fix that was tried and dropped.
std::vector<Finding> findingsOf(const Subject& subject, const std::vector<Fix>& fixes,
                                const std::map<int, std::string>& refusals);

/// The accesses of the launched kernels that made no request, in the order of the source.
std::vector<Site> accessesThatNeverRan(const Run& run, const Control& control);

} // namespace warpscope::advice
