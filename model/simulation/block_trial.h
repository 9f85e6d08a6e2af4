#pragma once

#include "model/base/control.h"
#include "model/executor/code.h"
#include "model/executor/memory_image.h"
#include "model/gpu/settings.h"

namespace warpscope {

/// Runs single blocks of a program, apart from their launches and with no caches, to see what they
/// ask for.
class BlockTrial {
public:
    /// Returns whether to go on.
    using Visitor = std::function<bool(int warp, const Request& request, const Site& site)>;

    /// The machine and the control must outlive it.
    BlockTrial(ir::Program program, const Machine& machine, const Control& control);

    const ir::Program& program() const { return program_; }
    /// Returns whether the block ended, rather than the steps or the visitor. Throws InputError if
    /// the program faults.
    bool run(std::size_t launch, std::uint64_t block, std::uint64_t mostSteps,
             const Visitor& visit);

private:
    ir::Program program_;
    const Machine& machine_;
    const Control& control_;
    std::vector<ir::Code> codes_;
    ir::MemoryImage image_;
};

} // namespace warpscope
