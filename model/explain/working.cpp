#include "model/explain/working.h"

#include "model/base/wording.h"
#include "model/explain/definitions.h"
#include "model/explain/watches.h"
#include "model/paste/cleaning.h"
#include "model/simulation/block_trial.h"
#include "model/tokens/integer_expression.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope {
namespace {

/// This many steps take about a fifth of a second.
constexpr std::uint64_t kStepsToFindARequest = 60'000'000;
constexpr std::uint64_t kStepsForLineShares = 20'000'000;
constexpr std::size_t kMostDefinitionsShown = 5;
constexpr std::size_t kLongestWorkedText = 120;

bool liesWithin(const SourceRange& inner, const SourceRange& outer) {
    return std::pair(inner.line, inner.column) >= std::pair(outer.line, outer.column) &&
           std::pair(inner.endLine, inner.endColumn) <= std::pair(outer.endLine, outer.endColumn);
}

/// What one warp had read and decided when it made a request.
struct WarpState {
    struct Read {
        LaneMask lanes = 0; ///< That have ever made it.
        std::array<std::int64_t, kWarpLanes> values{};
    };
    /// A branch that sent its lanes both ways.
    struct Split {
        SourceRange condition;
        LaneMask lanes = 0;
        LaneMask taken = 0;
    };

    std::map<SourceRange, Read> reads;
    std::vector<Split> splits;
    SourceRange access;

    void note(const WatchedLaunch& launch, const Watch& watch, const Request& request) {
        LaneMask taken = 0;
        if (watch.kind == Watch::Kind::Read) {
            Read& read = reads[watch.range];
            read.lanes |= request.mask;
            forEachLane(request.mask,
                        [&](int lane) { read.values[lane] = launch.valueIn(request, lane); });
            return;
        }
        forEachLane(request.mask, [&](int lane) {
            taken |= launch.valueIn(request, lane) != 0 ? LaneMask{1} << lane : 0;
        });
        if (taken != 0 && taken != request.mask)
            splits.push_back({watch.range, request.mask, taken});
    }
};

bool sameOffsets(const Request& first, std::uint64_t firstBase, const Request& second,
                 std::uint64_t secondBase) {
    bool same = first.mask == second.mask && first.space == second.space;
    forEachLane(first.mask, [&](int lane) {
        same = same && first.addresses[lane] - firstBase == second.addresses[lane] - secondBase;
    });
    return same;
}

std::uint64_t earlierTwinsOf(const Recording& recording, RequestIndex index) {
    const RecordedRequest& wanted = recording.at(index);
    const Request request = recording.request(index);
    std::uint64_t twins = 0;
    for (RequestIndex earlier = 0; earlier < index; ++earlier) {
        const RecordedRequest& record = recording.at(earlier);
        if (record.site == wanted.site && record.launch == wanted.launch &&
            record.issuer == wanted.issuer)
            twins += sameOffsets(recording.request(earlier), 0, request, 0) ? 1 : 0;
    }
    return twins;
}

std::optional<WarpState> stateAt(const Run& run, const RequestToRetrace& retraced,
                                 const std::vector<Definition>& definitions,
                                 const Control& control) {
    const RecordedRequest& record = retraced.record;
    const Site& site = run.report.launches[record.launch].sites[record.site].site;
    const ArrayInfo& array = run.report.arrays[site.array];
    const Request& wanted = retraced.request;
    const auto feedsTheAddress = [&](const Watch& watch) {
        const auto defines = [&](const Definition& each) {
            return liesWithin(watch.range, each.value);
        };
        const bool onItsLines = watch.range.line >= site.range.line &&
                                watch.range.line <= std::max(site.range.line, site.range.endLine);
        return watch.kind == Watch::Kind::Read
                   ? onItsLines || std::ranges::any_of(definitions, defines)
                   : watch.kind == Watch::Kind::Condition && wanted.mask != kAllLanes;
    };
    WatchedLaunch launch(run, record.launch, feedsTheAddress, control);
    BlockTrial trial(launch.takeProgram(), run.machine, control);

    WarpState state;
    std::uint64_t twinsLeft = retraced.earlierTwins;
    const bool placedAlike = run.outline.compiler == Compiler::Builtin;
    trial.run(record.launch, record.issuer.block, kStepsToFindARequest,
              [&](int warp, const Request& request, const Site& made) {
                  if (warp != record.issuer.warp)
                      return true;
                  if (const Watch* watch = launch.watchOf(made)) {
                      state.note(launch, *watch, request);
                      return true;
                  }
                  const ArrayInfo& reached = trial.program().arrays[made.array].info;
                  const bool sameAccess =
                      (placedAlike ? made.range == site.range
                                   : made.range.line == site.range.line) &&
                      (made.op == site.op || (isAtomic(made.op) && isAtomic(site.op))) &&
                      reached.name == array.name;
                  if (sameAccess && sameOffsets(request, reached.base, wanted, array.base) &&
                      twinsLeft-- == 0)
                      state.access = made.range;
                  return state.access.line == 0;
              });
    // A texture's handle is a number of ours, which would mean nothing to the reader.
    for (const ir::Array& each : trial.program().arrays) {
        for (const ir::Texture& texture : each.textures)
            std::erase_if(state.reads,
                          [handle = static_cast<std::int64_t>(texture.handle)](const auto& entry) {
                              return std::ranges::count(entry.second.values, handle) > 0;
                          });
    }
    return state.access.line == 0 ? std::nullopt : std::optional(std::move(state));
}

/// Puts one lane's values into the source's text.
class LaneWorker {
public:
    LaneWorker(std::string_view text, const std::vector<Definition>& definitions,
               const WarpState& state, int lane)
        : text_(text), definitions_(definitions), state_(state), lane_(lane) {}

    Working::Lane work() {
        explainNamesIn(state_.access);
        worked_.access = {written(state_.access), withValues(state_.access)};
        worked_.access.erase(std::unique(worked_.access.begin(), worked_.access.end()),
                             worked_.access.end());
        return worked_;
    }

    /// Each name that the working met, with its value.
    const std::vector<std::pair<std::string, std::int64_t>>& names() const { return names_; }

private:
    std::string written(const SourceRange& range) const {
        return clipped(source::spell(source::tokenize(source::textAt(text_, range))),
                       kLongestWorkedText);
    }

    /// In the order of the text. Of a macro with arguments, the arguments are given.
    std::vector<std::pair<SourceRange, std::int64_t>> readsIn(const SourceRange& range) const {
        std::vector<std::pair<SourceRange, std::int64_t>> reads;
        for (const auto& [place, read] : state_.reads) {
            if (!liesWithin(place, range) || (read.lanes >> lane_ & 1) == 0)
                continue;
            if (!reads.empty() && liesWithin(place, reads.back().first))
                reads.pop_back();
            if (reads.empty() || !liesWithin(reads.back().first, place))
                reads.emplace_back(place, read.values[lane_]);
        }
        return reads;
    }

    std::string withValues(const SourceRange& range) const {
        const std::string_view whole = source::textAt(text_, range);
        std::string text;
        const char* copied = whole.data();
        for (const auto& [place, value] : readsIn(range)) {
            const std::string_view name = source::textAt(text_, place);
            if (name.data() < copied)
                continue;
            text.append(copied, name.data()) +=
                value < 0 ? fmt::format("({})", value) : std::to_string(value);
            copied = name.data() + name.size();
        }
        text.append(copied, whole.data() + whole.size());
        return clipped(source::spell(source::tokenize(text)), kLongestWorkedText);
    }

    /// The one that gave the variable its value. A later `++` or `+=` leaves it without one.
    const Definition* definitionOf(const std::string& name, std::int64_t value) const {
        for (const Definition& definition : definitions_) {
            const auto reads = readsIn(definition.value);
            const auto readsItself = [&](const auto& read) { return written(read.first) == name; };
            if (definition.name != name || reads.empty() || std::ranges::any_of(reads, readsItself))
                continue;
            if (source::evaluateInteger(source::tokenize(withValues(definition.value))) == value)
                return &definition;
        }
        return nullptr;
    }

    void explainNamesIn(const SourceRange& range) {
        for (const auto& [place, value] : readsIn(range)) {
            const std::string name = written(place);
            if (std::ranges::count(names_, name, &std::pair<std::string, std::int64_t>::first) > 0)
                continue;
            names_.emplace_back(name, value);
            const Definition* definition = definitionOf(name, value);
            if (definition == nullptr || ++definitionsBegun_ > kMostDefinitionsShown)
                continue;
            explainNamesIn(definition->value);
            std::vector<std::string> sides{name, written(definition->value),
                                           withValues(definition->value), std::to_string(value)};
            sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
            worked_.definitions.push_back(fmt::format("{}", fmt::join(sides, " = ")));
        }
    }

    std::string_view text_;
    const std::vector<Definition>& definitions_;
    const WarpState& state_;
    int lane_;
    Working::Lane worked_;
    std::vector<std::pair<std::string, std::int64_t>> names_;
    std::size_t definitionsBegun_ = 0;
};

/// The last branch that parted the lane from those that are active.
std::string whyIdle(const Run& run, const RecordedRequest& record, const WarpState& state,
                    LaneMask active, int lane) {
    const std::uint64_t threads = run.report.launches[record.launch].shape.block.count();
    if (std::uint64_t{record.issuer.warp} * kWarpLanes + lane >= threads)
        return "the block has only " + counted(threads, "thread");
    const LaneMask self = LaneMask{1} << lane;
    for (auto split = state.splits.rbegin(); split != state.splits.rend(); ++split) {
        const bool taken = (split->taken & self) != 0;
        const LaneMask alongside = split->lanes & (taken ? split->taken : ~split->taken);
        if ((split->lanes & self) == 0 || (split->lanes & active) == 0 || (alongside & active) != 0)
            continue;
        const std::string condition =
            source::spell(source::tokenize(source::textAt(run.scenario.text, split->condition)));
        return fmt::format("{} was {} on line {}", clipped(condition, kLongestWorkedText), taken,
                           split->condition.line);
    }
    return "it took another way at a branch";
}

} // namespace

std::optional<RequestToRetrace> toRetrace(const Run& run, RequestIndex request) {
    const Recording& recording = *run.recording;
    if (run.fromTrace || recording.first() > 0)
        return std::nullopt;
    return RequestToRetrace{recording.at(request), recording.request(request),
                            earlierTwinsOf(recording, request)};
}

std::optional<Working> workOut(const Run& run, RequestIndex request, const Control& control) {
    const std::optional<RequestToRetrace> retraced = toRetrace(run, request);
    return retraced ? workOut(run, *retraced, control) : std::nullopt;
}

std::optional<Working> workOut(const Run& run, const RequestToRetrace& request,
                               const Control& control) {
    const RecordedRequest& record = request.record;
    const Site& site = run.report.launches[record.launch].sites[record.site].site;
    if (site.array < 0)
        return std::nullopt;
    const std::string text = paste::cleaned(run.scenario.text, run.scenario.overrides.defines).text;
    const std::vector<Definition> definitions = definitionsBehind(
        source::tokenize(text), site.range.line, std::max(site.range.line, site.range.endLine));
    std::optional<WarpState> state;
    try {
        state = stateAt(run, request, definitions, control);
    } catch (const InputError&) {
        return std::nullopt;
    }
    if (!state)
        return std::nullopt;

    Working working;
    const LaneMask active = request.request.mask;
    std::vector<std::pair<std::string, std::int64_t>> shared;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        if ((active >> lane & 1) == 0) {
            working.lanes[lane].whyIdle = whyIdle(run, record, *state, active, lane);
            continue;
        }
        LaneWorker worker(text, definitions, *state, lane);
        working.lanes[lane] = worker.work();
        if (lane == std::countr_zero(active))
            shared = worker.names();
        std::erase_if(shared, [&](const auto& name) {
            return std::ranges::count(worker.names(), name) == 0;
        });
    }
    for (const auto& [name, value] : shared)
        working.variables.push_back(fmt::format("{} = {}", name, value));
    return working;
}

std::map<int, double> activeLanesByLine(const Run& run, std::size_t launch, std::uint64_t block,
                                        const Control& control) {
    struct Count {
        double active = 0;
        double offered = 0;
    };
    std::map<int, Count> counts;
    if (run.fromTrace)
        return {};
    try {
        WatchedLaunch watched(
            run, launch, [](const Watch& watch) { return watch.kind == Watch::Kind::Line; },
            control);
        const auto count = [&](int /*warp*/, const Request& request, const Site& site) {
            if (const Watch* watch = watched.watchOf(site)) {
                counts[watch->range.line].active +=
                    watch->instructions * std::popcount(request.mask);
                counts[watch->range.line].offered += watch->instructions * kWarpLanes;
            }
            return true;
        };
        if (!BlockTrial(watched.takeProgram(), run.machine, control)
                 .run(launch, block, kStepsForLineShares, count))
            return {};
    } catch (const InputError&) {
        return {};
    }
    std::map<int, double> shares;
    for (const auto& [line, count] : counts)
        shares[line] = count.active / count.offered;
    return shares;
}

} // namespace warpscope
