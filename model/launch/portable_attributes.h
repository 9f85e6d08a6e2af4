#pragma once

#include "model/tokens/token_patterns.h"

namespace warpscope::source {

/// NVRTC ignores two forms of attribute that nvcc obeys, and would lay the type out otherwise.
/// This writes `[[gnu::packed]]` as `__attribute__((packed))`, and moves the attributes after a
/// struct's closing brace to before its name. The tokens lie in a list that has an End token.
Tokens withPortableAttributes(TokenSpan declaration);

} // namespace warpscope::source
