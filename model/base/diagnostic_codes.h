#pragma once

// The kinds of diagnostic. Programs tell them apart by these words, which the JSON report gives as
// `code`, and never by their English. Users' scripts rely on them: add words, and rename none.

#include <string_view>

namespace warpscope::codes {

// Errors that need no word of their own.
inline constexpr std::string_view kInvalid = "invalid-input";
inline constexpr std::string_view kLimit = "limit";
inline constexpr std::string_view kUnsupported = "unsupported";

// Traffic that is missing from the counters. Each of these makes the report incomplete.
inline constexpr std::string_view kUncountedInstruction = "uncounted-instruction";

// What nobody gave.
inline constexpr std::string_view kAssumedLaunch = "assumed-launch";
inline constexpr std::string_view kAssumedValue = "assumed-value";
inline constexpr std::string_view kAssumedArray = "assumed-array";
inline constexpr std::string_view kAssumedContents = "assumed-contents";

// What host code says.
inline constexpr std::string_view kHostLaunch = "host-launch";
inline constexpr std::string_view kHostSetting = "host-setting";
inline constexpr std::string_view kHostValues = "host-values";
inline constexpr std::string_view kKernelChoice = "kernel-choice";

// Files.
inline constexpr std::string_view kFoundInclude = "found-include";
inline constexpr std::string_view kIndexColumn = "index-column";
inline constexpr std::string_view kMissingFile = "missing-file";
inline constexpr std::string_view kMissingInclude = "missing-include";
inline constexpr std::string_view kOutsideFolder = "outside-folder";
inline constexpr std::string_view kUndecodableText = "undecodable-text";

// Which front end ran, and what it did.
inline constexpr std::string_view kFrontEnd = "front-end";
inline constexpr std::string_view kRemovedAccess = "removed-access";

// Sampling.
inline constexpr std::string_view kCheckedOnSample = "checked-on-sample";
inline constexpr std::string_view kRoughSample = "rough-sample";
inline constexpr std::string_view kEndlessLoop = "endless-loop";

// Faults of the kernel.
inline constexpr std::string_view kPastLaunchBounds = "past-launch-bounds";
inline constexpr std::string_view kOutOfBounds = "out-of-bounds";
inline constexpr std::string_view kSharedRace = "shared-race";

constexpr bool leavesTrafficUncounted(std::string_view code) {
    return code.starts_with("uncounted-");
}

} // namespace warpscope::codes
