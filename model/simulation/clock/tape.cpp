#include "model/simulation/clock/tape.h"

#include <algorithm>

namespace warpscope {

Tape::Block& Tape::addBlock(std::uint64_t index, int warps) {
    Block& block = blocks_.emplace_back(Block{index});
    block.trails.resize(warps);
    block.requests.resize(warps);
    return *(byIndex_[index] = &block);
}

void Tape::addRequest(const Issuer& issuer, std::uint32_t number) {
    byIndex_.at(issuer.block)->requests[issuer.warp].push_back(number);
}

Tape::Block* Tape::find(std::uint64_t index) {
    const auto found = byIndex_.find(index);
    return found == byIndex_.end() ? nullptr : found->second;
}

std::uint64_t Tape::work() const {
    std::uint64_t sum = 0;
    for (const Block& block : blocks_) {
        for (const ir::Trail& trail : block.trails)
            sum += trail.work;
    }
    return sum;
}

std::uint64_t Tape::longestWarp() const {
    std::uint64_t longest = 0;
    for (const Block& block : blocks_) {
        for (const ir::Trail& trail : block.trails)
            longest = std::max(longest, trail.length);
    }
    return longest;
}

} // namespace warpscope
