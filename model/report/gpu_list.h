#pragma once

#include "model/report/text_table.h"

namespace warpscope {

std::string gpuListText(const TextStyle& style = {});
/// Also has every figure of each GPU, with its basis and source.
std::string gpuListJsonText();

} // namespace warpscope
