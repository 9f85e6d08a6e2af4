#pragma once

// What edits of directives and of declarations share.

#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

inline constexpr std::size_t kNowhere = std::string_view::npos;

/// `part` is a view into `text`.
std::size_t placeIn(std::string_view text, std::string_view part);
/// The parts between commas that no bracket encloses.
std::vector<std::string_view> commaParts(std::string_view list);

} // namespace warpscope
