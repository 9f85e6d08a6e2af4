#include "model/trace/sass_opcode.h"

#include "model/trace/trace_limits.h"

#include <algorithm>

namespace warpscope {
namespace {

using Addressing = MemoryOpcode::Addressing;

constexpr std::uint64_t kClusterWindowBytes = kMaxClusterBlocks * kAddressWindowBytes;

constexpr std::array<std::pair<std::string_view, MemoryOpcode>, 20> kMemoryOpcodes{{
    {"LDG", {Space::Global, Op::Load}},
    {"STG", {Space::Global, Op::Store}},
    {"ATOMG", {Space::Global, Op::Atomic}},
    {"RED", {Space::Global, Op::Reduce}},
    {"REDG", {Space::Global, Op::Reduce}},
    {"LDS", {Space::Shared, Op::Load}},
    {"STS", {Space::Shared, Op::Store}},
    {"ATOMS", {Space::Shared, Op::Atomic}},
    {"LDSM", {Space::Shared, Op::Matrix}},
    {"STSM", {Space::Shared, Op::Store}},
    {"LDL", {Space::Local, Op::Load}},
    {"STL", {Space::Local, Op::Store}},
    {"LDC", {Space::Constant, Op::Load}},
    {"LD", {Space::Global, Op::Load, Addressing::Generic}},
    {"ST", {Space::Global, Op::Store, Addressing::Generic}},
    {"ATOM", {Space::Global, Op::Atomic, Addressing::Generic}},
    {"LDGSTS", {Space::Global, Op::Load, Addressing::AsyncCopy}},
    {"STAS", {Space::Cluster, Op::Store, Addressing::InCluster}},
    {"REDAS", {Space::Cluster, Op::Reduce, Addressing::InCluster}},
    {"CCTL", {Space::Global, Op::Prefetch}},
}};

/// The first that an opcode has decides, so a bypass of L1 wins over an eviction hint.
constexpr std::array<std::pair<std::string_view, CacheOp>, 11> kCacheModifiers{{
    {".STRONG.GPU.", CacheOp::Cg},
    {".STRONG.SYS.", CacheOp::Volatile},
    {".BYPASS.", CacheOp::Cg},
    {".CG.", CacheOp::Cg},
    {".CV.", CacheOp::Cv},
    {".NA.", CacheOp::NoAllocate},
    {".EF.", CacheOp::Cs},
    {".CS.", CacheOp::Cs},
    {".LU.", CacheOp::Lu},
    {".CONSTANT.", CacheOp::Nc},
    {".CI.", CacheOp::Nc},
}};

/// The bytes that a modifier such as 64, U8, F32x4 or BF16x8 stands for, or zero.
int bytesOfModifier(std::string_view modifier) {
    constexpr std::array<std::string_view, 6> widths{"8", "16", "32", "64", "128", "256"};
    modifier.remove_prefix(modifier.starts_with("BF")           ? 2
                           : modifier.find_first_of("USF") == 0 ? 1
                                                                : 0);
    const std::size_t times = modifier.find_first_of("xX");
    const std::string_view count = times == modifier.npos ? "1" : modifier.substr(times + 1);
    const auto width = std::ranges::find(widths, modifier.substr(0, times));
    if (width == widths.end() || count.size() != 1 || count.find_first_of("1248") != 0)
        return 0;
    return std::min((1 << (width - widths.begin())) * (count[0] - '0'), kSectorBytes);
}

std::uint8_t widthOfModifiers(std::string_view modifiers) {
    while (!modifiers.empty()) {
        modifiers.remove_prefix(1);
        const std::string_view modifier = opcodeName(modifiers);
        modifiers.remove_prefix(modifier.size());
        if (const int bytes = bytesOfModifier(modifier); bytes != 0)
            return static_cast<std::uint8_t>(bytes);
    }
    return 4;
}

bool inAddressWindow(std::uint64_t address, std::uint64_t base) {
    return base != 0 && address - base < kAddressWindowBytes;
}

/// From sm_90 a generic address in shared memory is the window's upper half and a 32-bit address in
/// the cluster.
bool inClusterWindow(std::uint64_t address, const AddressWindows& windows) {
    return windows.ownRank && windows.shared != 0 && windows.shared << 32 == 0 &&
           address - windows.shared < kClusterWindowBytes &&
           !inAddressWindow(address, windows.local);
}

Space spaceReached(const MemoryOpcode& opcode, std::uint64_t address,
                   const AddressWindows& windows) {
    if (opcode.addressing == Addressing::Fixed)
        return opcode.space;
    if (opcode.addressing == Addressing::InCluster || inClusterWindow(address, windows)) {
        const std::uint64_t rank = rankOfAddress(address % kClusterWindowBytes);
        const bool own = rank == windows.ownRank || opcode.addressing == Addressing::AsyncCopy;
        return own ? Space::Shared : Space::Cluster;
    }
    if (inAddressWindow(address, windows.shared))
        return Space::Shared;
    if (opcode.addressing == Addressing::AsyncCopy)
        return address >> 32 == 0 ? Space::Shared : Space::Global;
    // An atomic on local memory faults, so no trace has one.
    const bool local = opcode.op != Op::Atomic && inAddressWindow(address, windows.local);
    return local ? Space::Local : Space::Global;
}

/// The lanes that win one turn of a compare-and-swap loop: the first on each bank. With words wider
/// than 4 bytes, each half-warp has its own winners.
LaneMask firstLaneOnEachBank(const Request& request) {
    std::array<std::uint32_t, 2> takenBanks{};
    LaneMask first = 0;
    forEachLane(request.mask, [&](int lane) {
        std::uint32_t& taken = takenBanks[request.bytes > 4 ? lane / (kWarpLanes / 2) : 0];
        const std::uint32_t bank = 1U << (request.addresses[lane] % kLineBytes / 4);
        first |= LaneMask{(taken & bank) == 0} << lane;
        taken |= bank;
    });
    return first;
}

} // namespace

std::string_view opcodeName(std::string_view opcode) {
    return opcode.substr(0, opcode.find('.'));
}

std::optional<MemoryOpcode> decodeMemoryOpcode(std::string_view opcode) {
    const std::string_view name = opcodeName(opcode);
    const auto known =
        std::ranges::find(kMemoryOpcodes, name, [](auto& each) { return each.first; });
    if (known == kMemoryOpcodes.end())
        return std::nullopt;

    MemoryOpcode decoded = known->second;
    const std::string modifiers = std::string(opcode.substr(name.size())) + ".";
    const auto has = [&](std::string_view part) { return modifiers.find(part) != modifiers.npos; };
    // Other kinds of cache control move no data.
    if (decoded.op == Op::Prefetch && !has(".PF"))
        return std::nullopt;
    const bool matrix = name == "LDSM" || name == "STSM";
    decoded.bytes = matrix ? 16 : widthOfModifiers(modifiers);
    if (matrix)
        decoded.addressedLanes = has(".4.") ? kAllLanes : has(".2.") ? 0xFFFF : 0xFF;
    const auto modifier =
        std::ranges::find_if(kCacheModifiers, [&](const auto& each) { return has(each.first); });
    if (modifier != kCacheModifiers.end() && (decoded.op == Op::Load || decoded.op == Op::Store))
        decoded.cacheOp = modifier->second;
    if (decoded.op == Op::Atomic && (has(".CAS.") || has(".CAST.")))
        decoded.cacheOp = CacheOp::Cas;
    decoded.spins = has(".SPIN.");
    decoded.l2Fetch = has(".LTC256B.")   ? L2Fetch::TwoLines
                      : has(".LTC128B.") ? L2Fetch::Line
                                         : L2Fetch::Usual;
    return decoded;
}

SassInstruction::SassInstruction(const MemoryOpcode& opcode, std::string text, bool identified)
    : opcode_(opcode), text_(std::move(text)), identified_(identified) {
    if (opcode.l2Fetch != L2Fetch::Usual && opcode.op == Op::Load)
        hint_ = std::make_shared<const RequestDetail>(RequestDetail{.l2Fetch = opcode.l2Fetch});
}

void SassInstruction::complete(Request& request, const AddressWindows& windows, TraceSink& sink) {
    if ((request.mask & opcode_.addressedLanes) != 0)
        request.mask &= opcode_.addressedLanes;
    const std::uint64_t first = request.addresses[std::countr_zero(request.mask)];
    request.space = spaceReached(opcode_, first, windows);
    const bool shared = request.space == Space::Shared;
    request.op = shared && opcode_.addressing == Addressing::AsyncCopy ? Op::Store : opcode_.op;
    request.cacheOp =
        !reachesL2(request.space) && request.op != Op::Atomic ? CacheOp::Default : opcode_.cacheOp;
    request.bytes = opcode_.bytes;

    if (shared && request.op == Op::Reduce)
        request.op = Op::Atomic;
    if (request.detail || hint_)
        request.detail = request.space == Space::Global ? hint_ : nullptr;

    if (request.space == Space::Cluster) {
        for (std::uint64_t& address : request.addresses)
            address %= kClusterWindowBytes;
    } else if (request.space != Space::Global) {
        // From sm_90 the top bits of a shared address give the block's rank in its cluster.
        const std::uint64_t window = shared ? windows.shared : windows.local;
        const std::uint64_t base = inAddressWindow(first, window) ? window : 0;
        for (std::uint64_t& address : request.addresses)
            address = (address - base) % kAddressWindowBytes;
    }
    if (shared && opcode_.spins)
        request.mask = firstLaneOnEachBank(request);

    std::optional<std::uint32_t>& number = numbers_[static_cast<int>(request.space)];
    if (!number)
        number = sink.addInstruction(
            {{{}, text_, request.space, request.op, request.cacheOp, request.bytes}, identified_});
    request.site = *number;
}

} // namespace warpscope
