#pragma once

// A link to the browser version carries its scenario after the "#", which no server ever sees:
// docs/browser.md has the forms.

#include "app/platform/embedded_scenario.h"
#include "app/platform/open_input.h"

namespace warpscope {

/// Firefox refuses a longer address.
inline constexpr std::size_t kLongestLink = 1'000'000;

/// Throws InputError if it would be longer than kLongestLink.
std::string linkTo(const std::string& site, const EmbeddedScenario& scenario);

/// Whether the text after its "#" names a scenario.
bool isScenarioLink(std::string_view text);
/// Takes a whole link, or its end from "#" on. The files that it carries appear to lie in `folder`,
/// which need not exist. Throws InputError.
OpenedInput openLink(std::string_view link, const std::filesystem::path& folder);

} // namespace warpscope
