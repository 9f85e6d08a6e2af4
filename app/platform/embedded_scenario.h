#pragma once

// Exported SVG, PNG and HTML files carry the scenario that they show, so that opening one restores
// it. All three hold the same payload: versioned JSON in base64, which no XML tool, editor or
// change of line ends can alter, and in which a user's text cannot be taken for markup.

#include "model/scenario/carried_files.h"

#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

struct EmbeddedScenario {
    std::string text; ///< With the settings and -D values in effect written in as directives.
    std::string name; ///< Of the file that it came from, without its folder.
    std::string view; ///< What the figure showed, such as "journey". It may be empty.
    std::optional<RequestIndex> request;
    CarriedFiles files;

    bool operator==(const EmbeddedScenario&) const = default;
};

/// No exported picture or page is larger, so a reader may refuse to load more.
inline constexpr std::uint64_t kMaxExportBytes = std::uint64_t{512} << 20;

/// A <metadata> element, for the inside of an <svg>.
std::string svgScenarioElement(const EmbeddedScenario& scenario);
/// A <script> element that holds data and never runs, for the <head> of a page.
std::string htmlScenarioElement(const EmbeddedScenario& scenario);
/// The same PNG file with one more text chunk.
std::string pngWithScenario(std::string_view png, const EmbeddedScenario& scenario);

/// The payload's JSON, for a link. The second throws InputError.
std::string jsonOfScenario(const EmbeddedScenario& scenario);
EmbeddedScenario scenarioOfJson(std::string_view text);

/// Whether a file that starts with these bytes is a picture, page or video rather than code or a
/// trace. Give it the raw bytes, before any decoding: the first kilobyte is enough.
bool looksLikeExport(std::string_view start);
/// Takes the whole file. Throws InputError if it carries no scenario, or a damaged or newer one.
EmbeddedScenario extractScenario(std::string_view file);

} // namespace warpscope
