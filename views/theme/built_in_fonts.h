#pragma once

namespace warpscope {

/// Offers Qt the fonts that were built into the program, if any. Call it once, after the
/// application has been made.
void addBuiltInFonts();

} // namespace warpscope
