#include "model/launch/assume/guessed_inputs.h"

#include "model/base/ascii.h"
#include "model/launch/assume/default_shape.h"
#include "model/scenario/name_meanings.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

constexpr std::size_t kMostGuesses = 6;
constexpr std::uint64_t kMostGuessedThreads = 1 << 26;
constexpr std::uint64_t kMostGuessedThreadsPerBlock = 1024;

struct GuessedLaunch {
    LaunchRequest request;
    std::vector<HostGuess> guesses;
};

/// A variable that is the number of blocks itself is better left to the default grid, which covers
/// the kernel's size.
bool countsBlocks(const GuessedLaunch& guessed) {
    const Dim3& grid = *guessed.request.grid;
    return std::ranges::any_of(guessed.guesses, [&](const auto& guess) {
        const auto value = static_cast<std::uint64_t>(guess.second);
        const std::string& name = guess.first->text;
        return (plausibleValue(name, 0) != kAssumedSize ||
                containsAnyOf(lowercased(name), {"grid"})) &&
               value > 1 && (grid.x == value || grid.y == value || grid.z == value);
    });
}

std::int64_t guessFor(const std::string& name, bool ofBlock, std::int64_t size,
                      std::int64_t blockWidth) {
    if (containsAnyOf(lowercased(name), {"gpus", "devices", "ranks", "streams"}))
        return 1;
    if (ofBlock || plausibleValue(name, 0) == 0)
        return blockWidth;
    return usualWindowValue(name).value_or(size);
}

/// A launch in a `case` fits only that value, as its template arguments often repeat it.
LaunchRequest withCaseValue(Context& c, const HostLaunch& launch, LaunchRequest request) {
    if (!request.caseValue)
        return request;
    const auto [name, value] = *request.caseValue;
    c.guesses.emplace(name->text, value);
    std::optional<LaunchRequest> known = evaluateHostLaunch(c, launch);
    if (!known || known->ruledOut) {
        c.guesses.clear();
        return request;
    }
    c.unit.inputs.assume(name->text, value, c.unit.inputRange(*name));
    known->kernel = request.kernel;
    return std::move(*known);
}

/// Guesses one variable after another, for as long as each is all that is missing next.
std::optional<GuessedLaunch> guessAtSize(Context& c, const HostLaunch& launch,
                                         LaunchRequest request, std::int64_t size,
                                         std::int64_t blockWidth) {
    const Override guesses(c.guesses, c.guesses);
    GuessedLaunch guessed{std::move(request)};
    while (!guessed.request.grid || !guessed.request.block) {
        const bool ofBlock = !guessed.request.block;
        const Token* culprit = ofBlock ? guessed.request.blockCulprit : guessed.request.gridCulprit;
        if (culprit == nullptr || c.guesses.size() >= kMostGuesses)
            return std::nullopt;
        if (!c.guesses.emplace(culprit->text, guessFor(culprit->text, ofBlock, size, blockWidth))
                 .second)
            return std::nullopt;
        guessed.guesses.emplace_back(culprit, c.guesses[culprit->text]);
        std::optional<LaunchRequest> next = evaluateHostLaunch(c, launch);
        if (!next)
            return std::nullopt;
        guessed.request = std::move(*next);
    }
    return guessed;
}

} // namespace

LaunchRequest withGuessedInputs(Context& c, const HostLaunch& launch, LaunchRequest request) {
    const Override guesses(c.guesses, {});
    request = withCaseValue(c, launch, std::move(request));
    const Dim3 block = request.block.value_or(defaultBlock(c.unit, {c.unit, request.kernel}));
    for (const std::int64_t size : {kAssumedSize, kAssumedSize / 8, kAssumedSize / 32}) {
        std::optional<GuessedLaunch> guessed =
            guessAtSize(c, launch, request, size, static_cast<std::int64_t>(block.x));
        if (!guessed || countsBlocks(*guessed) ||
            guessed->request.block->count() > kMostGuessedThreadsPerBlock)
            break;
        if (guessed->request.grid->count() > kMostGuessedThreads / guessed->request.block->count())
            continue;
        for (const auto& [name, value] : guessed->guesses)
            c.unit.inputs.assume(name->text, value, c.unit.inputRange(*name));
        guessed->request.kernel = request.kernel;
        return std::move(guessed->request);
    }
    return request;
}

} // namespace warpscope::source
