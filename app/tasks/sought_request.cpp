#include "app/tasks/sought_request.h"

#include "model/explain/explanation.h"
#include "views/scenes/naming.h"

namespace warpscope {
namespace {

std::array<std::uint32_t, 5> kindOfRequest(const RecordedRequest& request) {
    return {request.launch, request.site, request.transactions, request.l1HitSectors > 0 ? 1U : 0U,
            request.dramSectors > 0 ? 1U : 0U};
}

bool isPlace(int wanted, std::uint64_t place) {
    return wanted == MadeAt::kAnywhere || static_cast<std::uint64_t>(wanted) == place;
}

} // namespace

bool MadeByAny::operator()(const RecordedRequest& request) const {
    return std::ranges::find(sites, scenes::siteRefOf(request)) != sites.end();
}

bool CostlierThanIdeal::operator()(const RecordedRequest& request) const {
    return verdictOf(request.cost()) != Verdict::Ideal;
}

bool MadeAt::operator()(const RecordedRequest& request) const {
    return isPlace(launch, request.launch) && isPlace(sm, request.issuer.sm) &&
           isPlace(block, request.issuer.block) && isPlace(warp, request.issuer.warp);
}

bool UnlikeThoseSeen::operator()(const RecordedRequest& request) const {
    return !seen.contains(kindOfRequest(request));
}

UnlikeThoseSeen unlikeThoseUpTo(const Recording& recording, RequestIndex last) {
    UnlikeThoseSeen unlike;
    for (RequestIndex index = recording.first(); index <= last; ++index)
        unlike.seen.insert(kindOfRequest(recording.at(index)));
    return unlike;
}

std::function<bool(const RecordedRequest&)> filterFor(const SoughtRequest& sought) {
    return std::visit(
        [](const auto& each) { return std::function<bool(const RecordedRequest&)>(each); }, sought);
}

} // namespace warpscope
