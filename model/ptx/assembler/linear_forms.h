#pragma once

#include "model/ptx/assembler/known_bits.h"

namespace warpscope::ptx {

/// A sum of unknown values times constants, plus a constant, modulo 2^32.
struct LinearForm {
    std::map<std::uint32_t, std::uint32_t> terms;
    std::uint32_t constant = 0;
};

/// Follows the steps in Flow::order, to tell which addresses differ only by a constant.
class LinearForms {
public:
    LinearForms(const Flow& flow, const BitAnalysis& bits, const Arrays& arrays);

    void enter(ir::BlockId block);
    LinearForm of(const ir::Operand& operand);
    void pass(const Step& step);

private:
    struct Entry {
        LinearForm form;
        bool set = false;
        bool written = false; ///< Rather than named on being read.
        std::uint32_t epoch = 0;
    };

    LinearForm unknown() { return {{{nextUnknown++, 1}}}; }
    LinearForm resultOf(const Step& step);
    LinearForm productOf(const ir::Operand& a, const ir::Operand& b);

    const Flow& flow;
    const BitAnalysis& bits;
    const Arrays& arrays;
    std::vector<Entry> registers;
    std::uint32_t nextUnknown = 256; ///< Lower ones are the special registers.
    std::uint32_t blocksEntered = 0;
    std::uint32_t latestLoop = 0;
};

} // namespace warpscope::ptx
