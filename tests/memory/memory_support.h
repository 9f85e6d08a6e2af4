#pragma once

#include "model/memory/hierarchy.h"

#include <functional>
#include <sstream>

namespace warpscope::test {

/// From words such as "sm_35 dlcm ca bank-mode 8".
inline Machine machineOf(const std::string& words) {
    std::istringstream stream("arch " + words);
    Settings settings;
    for (std::string name, value; stream >> name >> value;)
        setSetting(settings, name, value);
    Diagnostics diagnostics;
    return configure(settings, diagnostics);
}

using AddressOfLane = std::function<std::uint64_t(std::uint64_t lane)>;

struct Access {
    Space space = Space::Global;
    Op op = Op::Load;
    int bytes = 4;
    CacheOp cacheOp = CacheOp::Default;
    LaneMask mask = kAllLanes;

    Request at(const AddressOfLane& addressOf) const {
        Request request{0, space, op, cacheOp, static_cast<std::uint8_t>(bytes), mask};
        for (int lane = 0; lane < kWarpLanes; ++lane)
            request.addresses[lane] = addressOf(lane);
        return request;
    }
};

inline AddressOfLane strided(std::uint64_t strideBytes, std::uint64_t first = 0) {
    return [=](std::uint64_t lane) { return first + strideBytes * lane; };
}

/// A hierarchy that numbers its requests and describes each.
class Bench {
public:
    explicit Bench(const std::string& settings)
        : caches(machineOf(settings), Hierarchy::Tracking::History) {}

    Outcome serve(const Request& request, Issuer issuer = {}) {
        Outcome outcome;
        caches.serve(request, issuer, served++, &outcome);
        return outcome;
    }

    /// A whole line of global memory.
    Outcome line(std::uint64_t number, Op op = Op::Load, CacheOp cacheOp = CacheOp::Default,
                 Issuer issuer = {}) {
        return serve(Access{Space::Global, op, 4, cacheOp}.at(strided(4, number * kLineBytes)),
                     issuer);
    }

    void relaunch() { caches.beginLaunch(occupancyOf(caches.machine(), {})); }

    Hierarchy caches;
    RequestIndex served = 0;
};

} // namespace warpscope::test
