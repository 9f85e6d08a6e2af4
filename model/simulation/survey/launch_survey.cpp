#include "model/simulation/survey/launch_survey.h"

#include "model/simulation/order/pipeline.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

namespace warpscope {
namespace {

// These bound its memory.
constexpr std::size_t kMostRequestsOfABlock = 100'000;
constexpr std::size_t kMostBoxes = 1 << 20;
constexpr std::size_t kMostShapes = 1 << 14;

constexpr std::size_t kBoxesToProbe = 6;
constexpr double kBoxRatioWorthFolding = 0.25;

constexpr double kStepsToCountRequest = 60;
constexpr double kStepsToCountPhase = 8;
constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// How many of a request's repeats have each shift, modulo the period of footprints.
using Phases = std::vector<std::pair<std::uint64_t, double>>;

Phases phasesOf(const RepeatedRequest& request, double& spent) {
    Phases phases{{0, 1}};
    for (int axis = 0; axis < kMaxAxes; ++axis) {
        const std::uint64_t count = request.counts[axis];
        const std::uint64_t stride = request.strides[axis] % kFootprintPeriod;
        if (count == 1 || stride == 0) {
            for (auto& [phase, repeats] : phases)
                repeats *= static_cast<double>(count);
            continue;
        }
        const std::uint64_t cycle = kFootprintPeriod / std::gcd(stride, kFootprintPeriod);
        std::array<double, kFootprintPeriod> sums{};
        for (std::uint64_t turn = 0; turn < std::min(cycle, count); ++turn) {
            const std::uint64_t times = (count - turn - 1) / cycle + 1;
            for (const auto& [phase, repeats] : phases)
                sums[(phase + turn * stride) % kFootprintPeriod] +=
                    repeats * static_cast<double>(times);
        }
        spent += static_cast<double>(phases.size() * std::min(cycle, count) + kFootprintPeriod) / 2;
        phases.clear();
        for (std::uint64_t phase = 0; phase < kFootprintPeriod; ++phase)
            if (sums[phase] > 0)
                phases.emplace_back(phase, sums[phase]);
    }
    return phases;
}

std::uint64_t lastReachOf(const RepeatedRequest& request) {
    std::uint64_t reach = request.reachBytes;
    for (int axis = 0; axis < kMaxAxes && reach != 0; ++axis)
        if (static_cast<std::int64_t>(request.strides[axis]) > 0)
            reach += request.strides[axis] * (request.counts[axis] - 1);
    return reach;
}

/// Without 1 and the number itself, in ascending order.
std::vector<std::uint64_t> properDivisorsOf(std::uint64_t number) {
    std::set<std::uint64_t> divisors;
    for (std::uint64_t each = 2; each * each <= number; ++each)
        if (number % each == 0)
            divisors.insert({each, number / each});
    return {divisors.begin(), divisors.end()};
}

/// Of the box, those that come before this place in the grid's order.
double blocksBefore(const BlockBox& box, const Dim3& place) {
    const auto below = [&](std::uint64_t Dim3::*axis) {
        return std::clamp(place.*axis, box.corner.*axis, box.corner.*axis + box.sides.*axis) -
               box.corner.*axis;
    };
    const auto within = [&](std::uint64_t Dim3::*axis) {
        return place.*axis - box.corner.*axis < box.sides.*axis;
    };
    const std::uint64_t inPlane =
        below(&Dim3::y) * box.sides.x + (within(&Dim3::y) ? below(&Dim3::x) : 0);
    return static_cast<double>(below(&Dim3::z) * box.sides.y * box.sides.x +
                               (within(&Dim3::z) ? inPlane : 0));
}

} // namespace

std::uint64_t countNear(double value) {
    return static_cast<std::uint64_t>(std::llround(std::clamp(value, 0.0, 9e18)));
}

LaunchSurvey::LaunchSurvey(ir::LaunchContext& context, const Machine& machine,
                           const Control& control)
    : context_(context), machine_(machine), control_(control),
      grid_(context.launch.grid), pending_{{.sides = context.launch.grid}},
      hopeless_(context.code.readsClock || context.code.readsSm) {}

std::optional<BlockSurvey> LaunchSurvey::surveyCorner(const Dim3& grid, const BlockBox& box,
                                                      double steps) {
    const ir::ApartFromLaunch apart(context_);
    if (!surveyor_)
        surveyor_.emplace(context_, control_);
    surveyor_->takeGridAs(grid);
    const double before = surveyor_->spent();
    std::optional<BlockSurvey> survey =
        surveyor_->survey(box.corner.x + grid.x * (box.corner.y + grid.y * box.corner.z), box.sides,
                          {before + steps, kUnbounded, kMostRequestsOfABlock});
    spent_ += surveyor_->spent() - before;
    if (!survey) {
        hopeless_ = surveyor_->spent() <= before + steps;
        surveyor_.reset();
    }
    return survey;
}

void LaunchSurvey::extendTo(double steps) {
    while (!pending_.empty() && !hopeless_ && spent_ < steps) {
        const BlockBox whole = pending_.back();
        const std::optional<BlockSurvey> survey = surveyCorner(grid_, whole, steps - spent_);
        if (!survey)
            return;
        pending_.pop_back();
        add(whole.corner, *survey);
        // What is left is cut into the slabs beyond it in z, then in y, then in x.
        BlockBox rest = whole;
        for (const auto axis : {&Dim3::z, &Dim3::y, &Dim3::x}) {
            BlockBox beyond = rest;
            beyond.corner.*axis += survey->box.*axis;
            beyond.sides.*axis -= survey->box.*axis;
            if (beyond.sides.*axis > 0)
                pending_.push_back(beyond);
            rest.sides.*axis = survey->box.*axis;
        }
        hopeless_ = boxes_.size() == kMostBoxes;
    }
}

double LaunchSurvey::boxRatioOf(const Dim3& folded, double most, double untilSpent) {
    double ratio = 0;
    for (std::size_t probe = 0; probe < kBoxesToProbe && ratio < most; ++probe) {
        // Neighbours, since boxes of different kinds often take turns.
        const BlockBox& flat = boxes_[(boxes_.size() / 2 + probe) % boxes_.size()];
        const Dim3 at = folded.coordinatesOf(flat.corner.x);
        const BlockBox rest{
            at, {std::min(flat.sides.x, folded.x - at.x), folded.y - at.y, folded.z - at.z}};
        const std::optional<BlockSurvey> survey =
            spent_ < untilSpent ? surveyCorner(folded, rest, untilSpent - spent_) : std::nullopt;
        if (!survey)
            return most;
        ratio += static_cast<double>(flat.sides.x) / static_cast<double>(survey->box.count()) /
                 kBoxesToProbe;
    }
    return std::min(ratio, most);
}

bool LaunchSurvey::foldGrid(double steps) {
    if (complete() || hopeless_ || boxes_.empty() || grid_.count() != grid_.x ||
        context_.cluster.count() > 1)
        return false;
    const double untilSpent = spent_ + steps;
    Dim3 best = grid_;
    double leastRatio = kBoxRatioWorthFolding;
    const auto consider = [&](const Dim3& folded) {
        if (const double ratio = boxRatioOf(folded, leastRatio, untilSpent); ratio < leastRatio) {
            best = folded;
            leastRatio = ratio;
        }
    };
    for (const std::uint64_t rows : properDivisorsOf(grid_.x))
        consider({grid_.x / rows, rows, 1});
    const Dim3 inRows = best;
    for (const std::uint64_t planes : properDivisorsOf(inRows.y))
        consider({inRows.x, inRows.y / planes, planes});
    // The best first fold may as well be the outer one.
    for (const std::uint64_t rows : properDivisorsOf(inRows.y > 1 ? inRows.x : 1))
        consider({inRows.x / rows, rows, inRows.y});
    if (best == grid_)
        return false;
    grid_ = best;
    pending_ = {{.sides = grid_}};
    boxes_.clear();
    demands_.clear();
    work_ = {};
    blocksCovered_ = 0;
    spentBeforeFolding_ = spent_;
    return true;
}

double LaunchSurvey::expectedSteps() const {
    return hopeless_ ? kUnbounded
                     : spentBeforeFolding_ + (spent_ - spentBeforeFolding_) *
                                                 static_cast<double>(context_.launch.grid.count()) /
                                                 std::max(blocksCovered_, 1.0);
}

void LaunchSurvey::add(const Dim3& corner, const BlockSurvey& survey) {
    const auto blocks = static_cast<double>(survey.box.count());
    BlockWork work = survey.work;
    std::vector<bool> scattered;
    scattered.reserve(survey.requests.size());
    for (const RepeatedRequest& request : survey.requests) {
        const Cost cost = addDemand(request);
        work.steps += cost.steps / blocks;
        scattered.push_back(cost.scattered);
        std::uint64_t& reached = context_.worker(0).reachedBytes[request.array];
        reached = std::max(reached, lastReachOf(request));
    }
    boxes_.push_back({corner, survey.box, work.steps, work.events, survey.duration,
                      groupWarps(survey, scattered, machine_.gpu->order.longestBurst)});
    work_.add(work, blocks);
    blocksCovered_ += blocks;
}

LaunchSurvey::Cost LaunchSurvey::addDemand(const RepeatedRequest& repeated) {
    const Request& first = repeated.first;
    const std::uint64_t base = first.addresses[std::countr_zero(first.mask)];
    Shape shape{first.site, first.mask};
    if (first.detail)
        shape.detail = *first.detail;
    forEachLane(first.mask, [&](int lane) { shape.offsets[lane] = first.addresses[lane] - base; });
    if (costs_.size() == kMostShapes)
        costs_.clear();
    CostsByPhase& costs = costs_[shape];
    demands_.resize(std::max<std::size_t>(demands_.size(), first.site + 1));
    double steps = 0;
    double scatteredLead = 0;
    spent_ += kStepsToCountRequest;
    for (const auto& [shift, repeats] : phasesOf(repeated, spent_)) {
        const auto [entry, added] = costs.try_emplace((base + shift) % kFootprintPeriod);
        Cost& cost = entry->second;
        if (added) {
            Request request = first;
            for (std::uint64_t& address : request.addresses)
                address += shift;
            measureFootprint(machine_, request, footprint_);
            cost = {footprint_.demand, static_cast<double>(Pipeline::stepsToServe(footprint_)),
                    footprint_.space == Space::Global &&
                        std::ssize(footprint_.lines) >= machine_.gpu->order.scatteredLines};
        }
        for (const auto field : Demand::kFields)
            demands_[first.site].*field += countNear(repeats) * (cost.demand.*field);
        steps += repeats * cost.steps;
        scatteredLead += cost.scattered ? repeats : -repeats;
        spent_ += added ? kStepsToCountRequest : kStepsToCountPhase;
    }
    return {.steps = steps, .scattered = scatteredLead > 0};
}

double LaunchSurvey::stepsBefore(std::uint64_t block) const {
    const Dim3 place = grid_.coordinatesOf(block);
    double steps = 0;
    for (const BlockBox& box : boxes_)
        steps += box.steps * blocksBefore(box, place);
    return steps;
}

std::uint64_t LaunchSurvey::blockAtShare(double share) const {
    std::uint64_t block = 0;
    const std::uint64_t blocks = context_.launch.grid.count();
    for (std::uint64_t stride = std::bit_floor(blocks); stride > 0; stride /= 2)
        if (block + stride < blocks && stepsBefore(block + stride) <= share * work_.steps)
            block += stride;
    return block;
}

std::vector<std::uint32_t> LaunchSurvey::boxesByBlock() const {
    std::vector<std::uint32_t> numbers(grid_.count());
    for (std::uint32_t number = 0; number < boxes_.size(); ++number) {
        const Dim3& corner = boxes_[number].corner;
        const Dim3& sides = boxes_[number].sides;
        for (std::uint64_t z = corner.z; z < corner.z + sides.z; ++z)
            for (std::uint64_t y = corner.y; y < corner.y + sides.y; ++y)
                std::fill_n(&numbers[corner.x + grid_.x * (y + grid_.y * z)], sides.x, number);
    }
    return numbers;
}

std::vector<RepeatedRequest> LaunchSurvey::requestsOf(const BlockBox& box) {
    std::optional<BlockSurvey> survey = surveyCorner(grid_, box, kUnbounded);
    return survey ? std::move(survey->requests) : std::vector<RepeatedRequest>();
}

} // namespace warpscope
