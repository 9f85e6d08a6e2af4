#include "model/advice/thread_mapping.h"

#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {

std::vector<std::size_t> Mapping::axesOf(Variables variables) const {
    std::vector<std::size_t> places = reach.tokens();
    std::erase_if(places, [&](std::size_t at) {
        return !source::isOneOf(code[at].text, variables) || code[at + 2].is("z");
    });
    return places;
}

std::optional<std::string> Mapping::obstacleTo(Variables variables) const {
    if (const std::optional<std::size_t> at = reach.firstWarpDependence())
        return fmt::format("{} on line {} may depend on which threads share a warp", code[*at].text,
                           code[*at].range.line);
    const std::vector<std::size_t> places = axesOf(variables);
    for (const std::size_t at : places) {
        if (!code[at + 1].is(".") || !source::isOneOf(code[at + 2].text, {"x", "y"}))
            return fmt::format("line {} uses {} in a way that we cannot rewrite",
                               code[at].range.line, code[at].text);
    }
    for (const Function* other : kernelsReaching(code, places)) {
        if (kernel != nullptr && !code[other->name].is(code[kernel->name].text))
            return fmt::format("the kernel {} shares the code that would change",
                               code[other->name].text);
    }
    return std::nullopt;
}

std::string Mapping::withSwappedAxes(Variables variables) const {
    Rewrite rewrite(code);
    for (const std::size_t at : axesOf(variables))
        rewrite.replace(at + 2, code[at + 2].is("x") ? "y" : "x");
    return rewrite.text();
}

void proposeThreadMappings(Subject& subject) {
    const Code& code = subject.code();
    const Access& worst = subject.accesses().front();
    if (subject.run().fromTrace || !worst.costly())
        return;
    const LaunchReport& launch = subject.run().report.launches[worst.launch];
    // Of overloads, or of the two sides of an #if, the one that holds the access comes first.
    const Function* kernel = nullptr;
    for (const Function& function : code.functions()) {
        if (isKernelOf(code, function, launch) &&
            (kernel == nullptr || function.whole.contains(code.tokensIn(worst.site.range).begin)))
            kernel = &function;
    }
    if (kernel == nullptr && !subject.run().outline.snippet)
        return;
    const Mapping mapping{code, &launch, kernel,
                          kernel != nullptr ? Reach(code, *kernel) : Reach(code)};
    proposeThreadRoles(subject, mapping);
    proposeOtherLaunches(subject, mapping);
}

} // namespace warpscope::advice
