#include "model/launch/assume/guessed_inputs.h"

#include "model/launch/assume/default_shape.h"
#include "model/launch/host/follow/follower.h"
#include "model/launch/host/host_request.h"
#include "model/scenario/name_meanings.h"

namespace warpscope::source {
namespace {

constexpr std::size_t kMostGuesses = 10;
constexpr std::uint64_t kMostGuessedThreads = 1 << 26;
constexpr std::uint64_t kMostGuessedThreadsPerBlock = 1024;
/// Of all the times that the code is followed.
constexpr std::size_t kMostGuessingWork = 1'500'000;

struct MissingInput {
    const Token* name = nullptr;
    bool ofBlock = false;
    const host::HostLaunch* launch = nullptr;
};

/// Nothing once every shape is known. Without a name, no guess can help.
std::optional<MissingInput> nextMissing(const host::Launches& launches) {
    for (const host::HostLaunch* launch : launches)
        for (const auto* shape : {&launch->block, &launch->grid})
            for (const host::HostValue& side : *shape)
                if (!(side.asInteger() > 0))
                    return MissingInput{side.missing, shape == &launch->block, launch};
    return std::nullopt;
}

/// A variable that is the number of blocks itself is better left to the default grid, which covers
/// the kernel's size.
bool countsBlocks(const host::HostGuess& guess, const Dim3& grid) {
    const auto value = static_cast<std::uint64_t>(guess.second);
    const std::string& name = guess.first->text;
    const Meaning meaning = meaningOf(name);
    return (meaning == Meaning::None || meaning == Meaning::Tile ||
            hasWord(name, {"grid", "blocks"})) &&
           value > 1 && (grid.x == value || grid.y == value || grid.z == value);
}

std::int64_t guessFor(const SourceUnit& unit, const MissingInput& missing, std::int64_t size) {
    const std::string& name = missing.name->text;
    const Meaning meaning = meaningOf(name);
    if (hasWord(name, {"gpus", "ngpus", "devices", "ranks", "streams", "nstreams"}))
        return 1;
    if (missing.ofBlock || meaning == Meaning::Tile) {
        const std::optional<Dim3> block = host::shapeOf(missing.launch->block);
        return static_cast<std::int64_t>(
            block ? block->x : defaultBlock(unit, missing.launch->kernelName()).x);
    }
    const std::int64_t usual = plausibleValue(name, 0);
    return meaning == Meaning::None || usual == kAssumedSize
               ? size
               : usualWindowValue(name).value_or(usual);
}

class InputGuesser {
public:
    InputGuesser(host::HostProgram& program, const LaunchSelector& select)
        : program(program), unit(program.c.unit), select(select) {}

    /// A launch in a `case` fits only that value, as its template arguments often repeat it.
    FollowedLaunches withLeads(FollowedLaunches followed) {
        while (followed.launches.size() == 1 && followed.launches[0]->standing.lead) {
            const host::HostLaunch& launch = *followed.launches[0];
            const Token* name = launch.standing.lead->first;
            const std::int64_t value = launch.standing.lead->second;
            std::optional<FollowedLaunches> led = tryGuess(followed, {name, value});
            if (!led)
                break;
            std::vector<std::int64_t> others;
            bool hasOtherInstances = false;
            for (const host::HostLaunch& other : followed.course->launches) {
                const auto& lead = other.standing.lead;
                if (!lead || !lead->first->is(name->text) || lead->second == value ||
                    other.kernelName() != launch.kernelName() || others.size() == 2)
                    continue;
                if (select({{other}}).empty())
                    hasOtherInstances = true;
                else
                    others.push_back(lead->second);
            }
            // Whoever names the instance has given the one value that leads to it.
            if (!hasOtherInstances || !others.empty())
                unit.inputs.assume(name->text, value, others, unit.inputRange(*name));
            followed = std::move(*led);
        }
        return followed;
    }

    /// Guesses one variable after another, for as long as each is all that is missing next.
    std::optional<FollowedLaunches> withSizes(FollowedLaunches followed, std::int64_t size) {
        std::vector<host::HostGuess> guesses;
        while (const std::optional<MissingInput> missing = nextMissing(followed.launches)) {
            if (missing->name == nullptr)
                return std::nullopt;
            guesses.emplace_back(missing->name, guessFor(unit, *missing, size));
            std::optional<FollowedLaunches> next = tryGuess(followed, guesses.back());
            if (!next)
                return std::nullopt;
            followed = std::move(*next);
        }
        for (const host::HostLaunch* launch : followed.launches) {
            const Dim3 grid = *host::shapeOf(launch->grid);
            const std::uint64_t block = host::shapeOf(launch->block)->count();
            hopeless = hopeless || std::ranges::any_of(guesses, [&](const host::HostGuess& each) {
                           return countsBlocks(each, grid);
                       });
            if (hopeless || block == 0 || block > kMostGuessedThreadsPerBlock ||
                grid.count() > kMostGuessedThreads / block)
                return std::nullopt;
        }
        for (const auto& [name, value] : guesses)
            unit.inputs.assume(name->text, value, unit.inputRange(*name));
        return followed;
    }

    /// A size that only decides a branch, as in `if (n < 512) threads = 64;`, must agree with the
    /// size that the kernel gets.
    FollowedLaunches withDecidingSizes(FollowedLaunches followed) {
        while (followed.launches.size() == 1) {
            const Token* name = host::doubtOf(*followed.launches[0]).missing;
            if (name == nullptr || plausibleValue(name->text, 0) != kAssumedSize)
                break;
            std::optional<FollowedLaunches> next = tryGuess(followed, {name, kAssumedSize});
            if (!next || (nextMissing(next->launches) && !nextMissing(followed.launches)))
                break;
            unit.inputs.assume(name->text, kAssumedSize, unit.inputRange(*name));
            followed = std::move(*next);
        }
        return followed;
    }

    bool hopeless = false;

private:
    /// Nothing if the program would no longer get to the launch.
    std::optional<FollowedLaunches> tryGuess(const FollowedLaunches& followed,
                                             const host::HostGuess& guess) {
        host::CourseOptions options = followed.options;
        if (options.guesses.size() >= kMostGuesses || work > kMostGuessingWork ||
            !options.guesses.emplace(guess.first->text, guess.second).second)
            return std::nullopt;
        FollowedLaunches next = followLaunches(program, std::move(options), select);
        work += next.course->work;
        if (next.launches.empty() || (next.launches[0]->standing.isRuledOut() &&
                                      !followed.launches[0]->standing.isRuledOut()))
            return std::nullopt;
        return next;
    }

    host::HostProgram& program;
    SourceUnit& unit;
    const LaunchSelector& select;
    std::size_t work = 0;
};

} // namespace

FollowedLaunches followLaunches(host::HostProgram& program, host::CourseOptions options,
                                const LaunchSelector& select) {
    const auto course =
        std::make_shared<const host::Course>(host::followHostCode(program, options));
    return {std::move(options), course, select(*course)};
}

FollowedLaunches withGuessedInputs(host::HostProgram& program, FollowedLaunches followed,
                                   const LaunchSelector& select) {
    InputGuesser guesser(program, select);
    followed = guesser.withLeads(std::move(followed));
    for (const std::int64_t size : {kAssumedSize, kAssumedSize / 8, kAssumedSize / 32}) {
        if (guesser.hopeless || !nextMissing(followed.launches))
            break;
        if (std::optional<FollowedLaunches> guessed = guesser.withSizes(followed, size))
            followed = guesser.withLeads(std::move(*guessed));
    }
    return guesser.withDecidingSizes(std::move(followed));
}

} // namespace warpscope::source
