#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

enum class Basis { Documented, Measured, Simulator, Assumed };

/// One figure of a GPU file as people read it, with where it comes from.
struct Figure {
    std::string key;   ///< "l2_bytes"
    std::string label; ///< "L2 size"
    std::string value; ///< "50 MB"
    Basis basis = Basis::Assumed;
    std::string source;
};

enum class CoalescingRule {
    StrictHalfWarp,   ///< 1.0 and 1.1
    HalfWarpSegments, ///< 1.2 and 1.3
    LinesWithReplays, ///< Fermi and Kepler
    Sectors,          ///< Maxwell and later
};

enum class BankRule { Tesla, Fermi, Kepler, Modern };

struct Gpu {
    std::string arch;          ///< "sm_35", or "toy"
    std::string family;        ///< "Kepler"
    std::string name;          ///< "Tesla K40"
    int computeCapability = 0; ///< 35 for 3.5
    int smCount = 1;
    int clockMhz = 0;
    int dramGbPerSecond = 0;
    int maxWarpsPerSm = 0;
    int maxBlocksPerSm = 0;
    CoalescingRule coalescing = CoalescingRule::Sectors;
    BankRule banks = BankRule::Modern;
    int bankCount = 32;
    std::uint64_t l2Bytes = 0; ///< Nominal. Zero where there is no L2.
    std::vector<Figure> figures;
};

/// Oldest first, and the toy GPU last.
const std::vector<std::shared_ptr<const Gpu>>& builtInGpus();
/// By architecture ("sm_90"), family ("hopper"), board ("h100") or path of a JSON file. Throws
/// InputError.
std::shared_ptr<const Gpu> findGpu(std::string_view name);

} // namespace warpscope
