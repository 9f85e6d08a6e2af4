#pragma once

#include "model/cuda/lowering/storage.h"
#include "model/launch/host/state/contents.h"

namespace warpscope::source::host {

/// Gives the bytes of the contents, and zeros between them. Empty if a formula is too long.
Fill fillOf(Context& c, const Contents& contents);

} // namespace warpscope::source::host
