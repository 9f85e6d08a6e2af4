#pragma once

#include "model/base/files.h"

namespace warpscope {

/// Under the system's temporary folder. Throws WriteError.
std::unique_ptr<TemporaryFile> makeTemporaryFile(const std::string& name);

} // namespace warpscope
