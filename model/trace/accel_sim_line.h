#pragma once

// [bx by bz warp] [sm slot] [line] PC MASK nd {Rn} OPCODE ns {Rn} width [mode addresses] [more]
//
// Neither the tracer's version nor its format comment says reliably which of the leading numbers
// are there, so they are counted in a launch's first instruction.

#include "model/memory/request.h"
#include "model/trace/line_reader.h"
#include "model/trace/token_cursor.h"

namespace warpscope {

struct AccelSimLayout {
    bool namesWarp = false;
    bool namesSm = false;
    bool namesSourceLine = false;
};

/// From the current line. Throws InputError if it is not an instruction.
AccelSimLayout layoutOfInstruction(const LineReader& lines);

struct AccelSimInstruction {
    Dim3 block{0, 0, 0};
    std::uint64_t warp = 0;
    std::uint64_t sm = 0;
    std::uint64_t slot = 0;
    std::uint64_t sourceLine = 0;
    std::uint64_t pc = 0;
    LaneMask mask = 0;
    std::string_view opcode;
    bool hasAddresses = false; ///< Never without an active lane.
};

/// Parses the current line, and any addresses of active lanes. Throws InputError.
AccelSimInstruction parseInstruction(const LineReader& lines, const AccelSimLayout& layout,
                                     std::array<std::uint64_t, kWarpLanes>& addresses);

} // namespace warpscope
