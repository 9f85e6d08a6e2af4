#pragma once

// The text is the document: toggles, sliders and menus act by editing its `//@` lines. Each
// function returns the new text and leaves all else as the user wrote it. A new directive goes at
// the end, so that the code keeps its line numbers.

#include "model/scenario/scenario.h"

namespace warpscope {

/// What follows `//@ name` on its line, if the text has such a line.
std::optional<std::string> directiveValue(std::string_view text, std::string_view name);
/// Sets a directive that is given once: a setting such as "arch" or "l1", "kernel" or "trace".
std::string withDirective(std::string_view text, std::string_view name, std::string_view value);
std::string withoutDirective(std::string_view text, std::string_view name);

/// These rewrite the `//@ launch` lines where there are any.
std::string withGrid(std::string_view text, const Dim3& grid);
std::string withBlock(std::string_view text, const Dim3& block);
/// Rewrites the grid (0), block (1) or shared size (2) between `<<<` and `>>>` of every
/// `//@ launch` line.
std::string withLaunchArguments(
    std::string_view text,
    const std::function<void(std::size_t launch, std::vector<std::string>& arguments)>& edit);

/// CacheOp::Default removes the array's directive.
std::string withCacheOp(std::string_view text, std::string_view array, CacheOp cacheOp);

/// Sets what follows `//@ name key`, for a directive that is given once per key. An empty key
/// matches any line of that name.
std::string withKeyedDirective(std::string_view text, std::string_view name, std::string_view key,
                               std::string value);

/// Sets a parameter of any origin by its `//@ param` line. A new line keeps the slider's range.
std::string withParameter(std::string_view text, const Parameter& parameter, std::int64_t value);
/// The same for `-D name=value`, whose value need not be a number.
std::string withDefine(std::string_view text, std::string_view name, std::string_view value);

/// Gives an array its values by its `//@ buffer` line. A new line has the array's present size.
std::string withContents(std::string_view text, const ArrayInfo& array, std::string_view formula);

/// Writes or rewrites the declaration of a snippet's array.
std::string withArrayDeclaration(std::string_view text, const ArrayInfo& array, Space space,
                                 std::string_view elementType);

/// The text that runs without flags as the given one does with them. Include folders have no
/// directive, and are left out.
std::string withOverrides(std::string_view text, const Overrides& overrides);

/// The byte offset of a line and column, clamped to the text.
std::size_t offsetOf(std::string_view text, int line, int column);

} // namespace warpscope
