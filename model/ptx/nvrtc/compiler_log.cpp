#include "model/ptx/nvrtc/compiler_log.h"

#include "model/base/characters.h"
#include "model/base/diagnostic_codes.h"
#include "model/base/wording.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <charconv>

namespace warpscope::ptx {
namespace {

constexpr std::size_t kMaxLogMessageBytes = 400;
constexpr std::size_t kAbsent = std::string_view::npos;
/// The compiler quotes a line of source this far from the margin.
constexpr int kQuoteIndent = 2;

/// The number that ends just before `at`, or zero.
int numberBefore(std::string_view text, std::size_t at) {
    if (at == kAbsent || at == 0)
        return 0;
    const std::size_t start = text.find_last_not_of("0123456789", at - 1) + 1;
    int value = 0;
    std::from_chars(text.data() + start, text.data() + at, value);
    return value;
}

SourceRange wholeLine(int line) {
    return line == 0 ? SourceRange{} : SourceRange{line, 1, line, 1};
}

/// `k.cu(4): error: ...`, `ptxas application ptx input, line 9; error   : ...` or `error: ...`
std::optional<Diagnostic> errorOnLine(std::string_view line) {
    const bool assembler = line.starts_with("ptxas");
    std::size_t word = line.find(assembler ? "error " : "error");
    if (assembler && word == kAbsent)
        word = line.find("fatal ");
    const std::size_t colon = line.find(": ", word);
    if (line.starts_with(' ') || colon == kAbsent || line.ends_with("aborted due to errors"))
        return std::nullopt;
    Diagnostic error{.code = codes::kInvalid};
    error.message = clipped(printable(line.substr(colon + 2)), kMaxLogMessageBytes);
    if (const std::size_t close = line.rfind("): ", word); close != kAbsent) {
        error.range = wholeLine(numberBefore(line, close));
        error.file = line.substr(0, line.rfind('(', close));
    } else if (assembler) {
        error.range = wholeLine(numberBefore(line, line.rfind(';', word)));
        error.file = kAssemblerInput;
    }
    return error;
}

void addDetail(Diagnostic& error, std::string_view line, std::string_view inputName) {
    const std::string suffix = fmt::format(" of {}", inputName);
    if (source::trimmed(line) == "^" && error.range.line != 0 && error.range.endColumn == 1) {
        error.range.column = std::max(1, static_cast<int>(line.find('^')) - kQuoteIndent + 1);
        error.range.endColumn = error.range.column + 1;
    } else if (line.ends_with(suffix) && error.file != inputName) {
        error.range = wholeLine(numberBefore(line, line.size() - suffix.size()));
        error.file = inputName;
    }
}

} // namespace

Diagnostics errorsInLog(std::string_view log, std::string_view inputName) {
    Diagnostics errors;
    while (!log.empty()) {
        const std::string_view line = log.substr(0, log.find('\n'));
        log.remove_prefix(std::min(log.size(), line.size() + 1));
        if (std::optional<Diagnostic> error = errorOnLine(line))
            errors.push_back(std::move(*error));
        else if (!errors.empty())
            addDetail(errors.back(), line, inputName);
    }
    for (Diagnostic& error : errors) {
        if (error.file == inputName)
            error.file.clear();
    }
    return errors;
}

std::optional<AssemblerReport> reportInLog(std::string_view log, std::string_view symbol) {
    const std::size_t start = log.find(fmt::format("Compiling entry function '{}'", symbol));
    if (start == kAbsent)
        return std::nullopt;
    log = log.substr(start, log.find("Compiling entry function", start + 1) - start);
    // The kernel comes first, and then the functions that it calls.
    const auto total = [&](std::string_view unit) {
        std::uint64_t sum = 0;
        for (std::size_t at = log.find(unit); at != kAbsent; at = log.find(unit, at + 1))
            sum += numberBefore(log, at);
        return sum;
    };
    return AssemblerReport{numberBefore(log, log.find(" registers")), total(" bytes stack frame"),
                           total(" bytes spill stores"), total(" bytes spill loads")};
}

} // namespace warpscope::ptx
