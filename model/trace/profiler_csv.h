#pragma once

// CSV from Nsight Compute (the raw and details pages) and from nvprof (per launch or summarised).

#include "model/base/files.h"

#include <functional>

namespace warpscope {

struct MeasuredValue {
    std::string name;
    std::string unit; ///< "%", "byte", "second", or empty for a count.
    double value = 0; ///< In that unit, without any prefix such as K or n.
};

struct MeasuredLaunch {
    std::string kernel;
    std::string device;        ///< The board's name, if the file gives it.
    int computeCapability = 0; ///< Zero if unknown, as are the next two.
    std::uint64_t blocks = 0;
    std::uint64_t threadsPerBlock = 0;
    std::vector<MeasuredValue> values;
};

struct Profile {
    std::string profiler; ///< "Nsight Compute" or "nvprof"
    std::vector<MeasuredLaunch> launches;
    std::size_t otherMetrics = 0; ///< Distinct names that were not wanted.
    Diagnostics diagnostics;
};

/// Keeps the wanted metrics that have a value. Throws InputError.
Profile readProfile(const InputFile& file, const std::function<bool(std::string_view)>& wanted);

} // namespace warpscope
