#pragma once

#include <optional>
#include <string>

namespace warpscope::ptx {

/// The header of cooperative groups takes seconds to compile, and most kernels want only their
/// thread block from it. Returns the prelude with a few lines in its place, if it includes the
/// header. Code that needs more fails to compile with them.
std::optional<std::string> withBlockGroupOnly(const std::string& prelude);

} // namespace warpscope::ptx
