#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

std::string toBase64(std::string_view bytes);
/// White space is skipped. Any other character outside the alphabet gives nothing.
std::optional<std::string> fromBase64(std::string_view text);

} // namespace warpscope
