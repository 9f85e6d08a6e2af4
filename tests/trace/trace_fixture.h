#pragma once

#include "model/simulation/simulate.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"

namespace warpscope::test {

using CounterMap = std::map<std::string, std::uint64_t>;

/// Opens a file as the program does, and runs it with some more directives.
Run runFile(const std::filesystem::path& path, const std::string& directives = {},
            const RunOptions& options = {});
/// The same for a file with these bytes. Failing to open it is a failed run.
Run runBytes(std::string_view bytes, const std::string& directives = {},
             const RunOptions& options = {});

CounterMap countersOf(const Run& run);
std::uint64_t requestsOf(const Run& run);
/// A line each, as "warning 12: message ×3".
QString messagesOf(const Run& run);
/// Each request as "global load 4 cg: 0=4096 1=4100", with the active lanes in decimal.
QStringList requestsIn(std::string_view bytes);

std::string sampleTrace(const std::string& name);
/// For one block of 64 threads on sm_80, with shared memory at 0x7f0002000000 and local memory at
/// 0x7f0001000000. It has 8 lines.
std::string accelSimHeader(const std::string& grid = "1,1,1");
/// One block, from each warp's instruction lines.
std::string groupedBlock(const std::vector<std::string>& warps, int x = 0);
/// "lane0,lane1,...,lane31"
std::string laneColumns();
/// 32 cells, of which the first `active` have addresses.
std::string laneCells(std::uint64_t base, std::uint64_t stride, int active = kWarpLanes);

} // namespace warpscope::test
