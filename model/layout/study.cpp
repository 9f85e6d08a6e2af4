#include "model/layout/study.h"

#include "model/base/wording.h"
#include "model/memory/footprint.h"

#include <fmt/format.h>

namespace warpscope::layout {
namespace {

bool keepsPiecesWhole(const Study& study, const TileAccess& access, int pieceBytes) {
    const int cellBytes = study.bench->tile.cellBytes;
    const int cells = pieceBytes / cellBytes;
    bool whole = true;
    for (const TileRequest& request : access.requests) {
        forEachLane(request.mask, [&](int lane) {
            for (int step = 0; step < access.bytes / cellBytes; ++step) {
                const std::uint32_t cell = request.cells[lane] + step;
                const std::uint64_t address = study.addressOf(cell);
                whole =
                    whole && (step % cells == 0 ? address % pieceBytes == 0
                                                : address == study.addressOf(cell - 1) + cellBytes);
            }
        });
        if (!whole)
            return false;
    }
    return true;
}

Request pieceOf(const Study& study, std::size_t index, const TileRequest& wanted, int piece) {
    const Tile& tile = study.bench->tile;
    const TileAccess& access = study.bench->accesses[index];
    const int bytes = study.pieceBytes[index];
    Request request{.space = tile.space,
                    .op = access.op == Op::Matrix && bytes < access.bytes ? Op::Load : access.op,
                    .cacheOp = access.cacheOp,
                    .bytes = static_cast<std::uint8_t>(bytes),
                    .mask = wanted.mask,
                    .detail = bytes == access.bytes ? wanted.detail : nullptr};
    forEachLane(wanted.mask, [&](int lane) {
        request.addresses[lane] =
            study.addressOf(wanted.cells[lane] + piece * bytes / tile.cellBytes);
    });
    return request;
}

/// The request as it would be with its vectors whole, for its ideal cost. That depends only on
/// which lanes want the same cells, so the addresses are made up.
Request unbrokenRequest(const Tile& tile, const TileAccess& access, const TileRequest& wanted) {
    Request request{.space = tile.space,
                    .op = access.op,
                    .bytes = static_cast<std::uint8_t>(access.bytes),
                    .mask = wanted.mask};
    for (int lane = 0; lane < kWarpLanes; ++lane)
        request.addresses[lane] = std::uint64_t{wanted.cells[lane]} * access.bytes;
    return request;
}

} // namespace

std::uint64_t Study::addressOf(std::uint32_t cell) const {
    return bench->tile.base + std::uint64_t{placed.offsets[cell]} * bench->tile.cellBytes;
}

std::vector<Outcome> Study::outcomesOf(std::size_t access, std::size_t request) const {
    const TileAccess& whole = bench->accesses[access];
    std::vector<Outcome> outcomes(whole.bytes / pieceBytes[access]);
    Footprint footprint;
    for (int piece = 0; piece < std::ssize(outcomes); ++piece) {
        measureFootprint(bench->machine, pieceOf(*this, access, whole.requests[request], piece),
                         footprint, outcomes[piece]);
        outcomes[piece].tally.demand = footprint.demand;
    }
    return outcomes;
}

Study study(std::shared_ptr<const Bench> bench, const Arrangement& arrangement) {
    const Bench& given = *bench;
    Study result{std::move(bench), arrangement, place(given.tile, arrangement)};
    Footprint footprint;
    const auto demandOf = [&](const Request& request) {
        measureFootprint(given.machine, request, footprint);
        return footprint.demand;
    };
    std::array<double, 2> worstCosts{};
    for (std::size_t index = 0; index < given.accesses.size(); ++index) {
        const TileAccess& access = given.accesses[index];
        const bool writes = traitsOf(access.op).sendsData;
        SideCost& side = writes ? result.write : result.read;
        int& bytes = result.pieceBytes.emplace_back(access.bytes);
        while (bytes > given.tile.cellBytes && !keepsPiecesWhole(result, access, bytes))
            bytes /= 2;
        if (bytes < access.bytes)
            side.narrowed = index;
        for (std::size_t number = 0; number < access.requests.size(); ++number) {
            const TileRequest& request = access.requests[number];
            Demand demand;
            for (int piece = 0; piece < access.bytes / bytes; ++piece)
                demand += demandOf(pieceOf(result, index, request, piece));
            if (bytes < access.bytes)
                demand.idealTransactions = std::min(
                    demand.idealTransactions,
                    demandOf(unbrokenRequest(given.tile, access, request)).idealTransactions);
            side.requests += request.weight;
            side.transactions += request.weight * static_cast<double>(demand.transactions);
            side.idealTransactions +=
                request.weight * static_cast<double>(demand.idealTransactions);
            if (const double cost = Tally{demand}.cost(); cost > worstCosts[writes]) {
                worstCosts[writes] = cost;
                side.worstAccess = index;
                side.worstRequest = number;
            }
        }
    }
    return result;
}

std::string summaryOf(const Study& study) {
    const auto verdict = [](const SideCost& side) {
        return side.ideal() ? std::string("is ideal")
                            : fmt::format("costs {} the ideal{}", formatFactor(side.cost()),
                                          side.narrowed ? ", with its vectors broken up" : "");
    };
    return fmt::format("{}, in {}. The write {}. The read {}.",
                       titleOf(study.bench->tile, study.arrangement),
                       formatBytes(study.placed.bytes), verdict(study.write), verdict(study.read));
}

} // namespace warpscope::layout
