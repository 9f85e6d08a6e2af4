#pragma once

// Edits of `//@ buffer` lines.

#include <cstdint>
#include <string>

namespace warpscope::advice {

/// Unchanged if no line declares the buffer: it is then as large as the kernel reaches.
std::string withLongerBuffer(const std::string& text, const std::string& name,
                             std::uint64_t elements);

enum class Contents { All, FloatingPoint };
/// Drops what the lines or host code give as contents, so that a run that computes results makes up
/// its own.
std::string withoutContents(const std::string& text, Contents which);

} // namespace warpscope::advice
