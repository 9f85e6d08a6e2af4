#include "model/report/diagnostic_text.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/explain/certainty.h"
#include "model/scenario/directive_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::size_t kListedDiagnostics = 20;
constexpr std::size_t kListedMessageBytes = 1000;
constexpr std::size_t kQuotedBytesBefore = 60;
constexpr std::size_t kQuotedBytesAfter = 80;

Emphasis emphasisOfSeverity(Severity severity) {
    return severity == Severity::Error     ? Emphasis::Bad
           : severity == Severity::Warning ? Emphasis::Caution
                                           : Emphasis::Faint;
}

std::string_view sourceLineOf(const Diagnostic& diagnostic, const Scenario& scenario) {
    if (!diagnostic.file.empty() || diagnostic.range.line <= 0)
        return diagnostic.lineText;
    const std::string_view rest =
        std::string_view(scenario.text).substr(offsetOf(scenario.text, diagnostic.range.line, 1));
    return rest.substr(0, rest.find('\n'));
}

/// The part of the line around the range, and a caret under it.
std::string quotedLine(std::string_view line, const SourceRange& range, const TextStyle& style) {
    const std::size_t at = std::min<std::size_t>(std::max(range.column, 1) - 1, line.size());
    std::size_t start = at > kQuotedBytesBefore ? at - kQuotedBytesBefore : 0;
    while (start < at && characterCount(line.substr(start, 1)) == 0)
        ++start;
    const std::string before = (start > 0 ? "…" : "") + printable(line.substr(start, at - start));
    const std::string after = printable(clipped(line.substr(at), kQuotedBytesAfter));

    const std::string gutter = fmt::format("{:>5}", range.line);
    std::string text = fmt::format("{} | {}{}\n", gutter, before, after);
    if (range.column <= 0)
        return text;
    const std::size_t rangeBytes =
        range.endLine > range.line ? after.size() : std::max(range.endColumn - range.column, 1);
    std::string caret(characterCount(std::string_view(after).substr(0, rangeBytes)), '~');
    caret.replace(0, 1, "^");
    return text + fmt::format("{:{}} | {}{}\n", "", gutter.size(),
                              std::string(characterCount(before), ' '),
                              style.emphasised(caret, Emphasis::Good));
}

std::string oneDiagnosticText(const Diagnostic& diagnostic, const Scenario& scenario,
                              const TextStyle& style) {
    const SourceRange& range = diagnostic.range;
    std::string place = printable(diagnostic.file.empty() ? scenario.name : diagnostic.file);
    if (range.line > 0)
        place += fmt::format(":{}:{}", range.line, std::max(range.column, 1));
    const std::string severity = fmt::format("{}:", nameOf(diagnostic.severity));
    std::string text = fmt::format(
        "{} {} {}{}\n", style.emphasised(place + ":", Emphasis::Strong),
        style.emphasised(severity, emphasisOfSeverity(diagnostic.severity)),
        printable(clipped(messageWithFlags(diagnostic), kListedMessageBytes)),
        diagnostic.count > 1 ? fmt::format(" ({} times)", formatCount(diagnostic.count)) : "");
    // Even a good snippet has several notes, which would bury the warnings if each took three
    // lines.
    const std::string_view line = sourceLineOf(diagnostic, scenario);
    if (diagnostic.severity != Severity::Note && !line.empty())
        text += quotedLine(line, range, style);
    return text;
}

/// People copy the flag into a shell, which must take the folder as one word and run none of it.
std::string folderForShell(const std::string& folder) {
    const bool hasDrive = folder.size() > 1 && folder[1] == ':';
    const auto isPlain = [&](char each) {
        return isNameByte(each) || static_cast<unsigned char>(each) >= 0x80 ||
               std::string_view("/.-+:@~").find(each) != std::string_view::npos ||
               (hasDrive && each == '\\');
    };
    if (std::ranges::all_of(folder, isPlain))
        return folder;
    std::string quoted = "'";
    for (const char each : folder)
        quoted += each == '\'' ? std::string("'\\''") : std::string(1, each);
    return quoted + "'";
}

} // namespace

std::string messageWithFlags(const Diagnostic& diagnostic) {
    const std::string& folder = diagnostic.folderToAllow;
    if (!folder.empty())
        return diagnostic.message + " Allow it with -I " + folderForShell(folder);
    if (diagnostic.code == codes::kMissingInclude)
        return diagnostic.message + " If the kernel needs it, name its folder with -I.";
    if (diagnostic.code == codes::kMissingFile)
        return diagnostic.message + " Put it beside the input, or name its folder with -I.";
    return diagnostic.message;
}

std::string diagnosticsText(const Diagnostics& diagnostics, const Scenario& scenario,
                            const TextStyle& style) {
    std::vector<bool> listed(diagnostics.size());
    std::transform(diagnostics.begin(), diagnostics.end(), listed.begin(), qualifiesTheAnswer);
    std::size_t room = kListedDiagnostics;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
        for (std::size_t index = 0; index < diagnostics.size() && room > 0; ++index) {
            if (diagnostics[index].severity == severity && !listed[index]) {
                listed[index] = true;
                --room;
            }
        }
    }
    std::string text;
    for (std::size_t index = 0; index < diagnostics.size(); ++index) {
        if (listed[index])
            text += oneDiagnosticText(diagnostics[index], scenario, style);
    }
    if (const auto folded = std::count(listed.begin(), listed.end(), false); folded > 0)
        text += fmt::format("… and {}\n", counted(folded, "more diagnostic"));
    return text;
}

} // namespace warpscope
