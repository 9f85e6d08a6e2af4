#pragma once

#include "model/trace/array_finder.h"
#include "model/trace/kernel_name.h"
#include "model/trace/trace_sink.h"

namespace warpscope {

/// Reads a trace for its arrays alone.
class ArraySurvey final : public TraceSink {
public:
    /// With `kernel`, other kernels' launches are left out.
    explicit ArraySurvey(std::optional<std::string> kernel) : kernel_(std::move(kernel)) {}

    void noteAllocation(std::uint64_t base, std::uint64_t bytes) override {
        finder_.noteAllocation(base, bytes);
    }

    void beginLaunch(const TracedLaunch& launch) override {
        wanted_ = !kernel_ || isKernelNamed(launch.kernel, *kernel_);
        identified_.clear();
    }

    std::uint32_t addInstruction(TracedInstruction instruction) override {
        identified_.push_back(instruction.identified);
        return static_cast<std::uint32_t>(identified_.size() - 1);
    }

    void serve(TracedRequest& traced) override {
        if (wanted_)
            finder_.note(traced.request, identified_[traced.request.site]);
    }

    void endLaunch(const TracedWork& /*work*/) override { finder_.endLaunch(); }

    std::vector<ArrayInfo> arrays(std::vector<ArrayInfo> named) {
        return finder_.arrays(std::move(named));
    }

private:
    std::optional<std::string> kernel_;
    bool wanted_ = true;
    std::vector<bool> identified_;
    ArrayFinder finder_;
};

} // namespace warpscope
