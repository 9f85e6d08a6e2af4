#pragma once

#include <cstdint>

namespace warpscope::passes {

/// The space that an instruction addresses. A generic one may reach any.
enum class StateSpace : std::uint8_t { Generic, Global, Shared, Local, Constant, Param };

} // namespace warpscope::passes
