#include "model/paste/cleaning.h"

#include "model/base/ascii.h"
#include "model/paste/python/kernel_strings.h"
#include "model/paste/rules.h"
#include "model/tokens/limits.h"

namespace warpscope::paste {

namespace {

bool beginsWithPtxHeader(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
        if (!text.starts_with("//") && !text.starts_with("/*"))
            return text.starts_with(".version") || text.starts_with(".target");
        const std::string_view closer = text[1] == '/' ? "\n" : "*/";
        const std::size_t end = text.find(closer, 2);
        if (end == std::string_view::npos)
            return false;
        text.remove_prefix(end + closer.size());
    }
}

/// Whether a line is longer than any that a person writes. Such a text is not cleaned, since the
/// rules' time grows with the square of a line's length.
bool hasGeneratedLine(std::string_view text) {
    constexpr std::size_t kLongestWrittenLine = 1 << 16;
    for (std::size_t end = 0; text.size() > kLongestWrittenLine; text.remove_prefix(end + 1))
        if (end = text.find('\n'); end > kLongestWrittenLine)
            return true;
    return false;
}

} // namespace

source::Tokens cleanedTokens(std::string_view text) {
    const CleanText clean = cleaned(text);
    source::Tokens tokens = source::tokenize(clean.text);
    for (Token& token : tokens)
        if (const auto found = clean.standIns.find(token.text);
            found != clean.standIns.end() && isPlainName(found->second))
            token.text = found->second;
    return tokens;
}

bool isPtx(std::string_view text) {
    return beginsWithPtxHeader(text) || (text.find(".entry") != std::string_view::npos &&
                                         cleaned(text).language == CleanText::Language::Ptx);
}

CleanText cleaned(std::string_view text, const GivenValues& given) {
    // Nobody pastes so much. It is a compiler's own output, or more than the front ends take.
    constexpr std::size_t kLongestPastedPtx = 1 << 17;
    if (text.size() > kLongestPastedPtx && beginsWithPtxHeader(text))
        return {.text = std::string(text), .language = CleanText::Language::Ptx};
    const bool dumped = text.substr(0, kLongestPastedPtx).find("Fatbin ") != std::string_view::npos;
    if (text.size() > (dumped ? 4 : 1) * source::kMaxSourceBytes)
        return {.text = std::string(text)};
    if (hasGeneratedLine(text))
        return {.text = std::string(text)};
    Page page(text);
    removeColours(page);
    removeQuoteMarks(page);
    keepFencedCode(page);
    keepCodeOfSession(page);
    if (looksLikeMachineCode(page))
        return {.text = std::string(text)};
    removeLineNumbers(page);
    removeDiffMarks(page);
    if (isPython(page) && python::keepKernelStrings(page, given))
        page.result.language = CleanText::Language::Python;
    decodeMarkup(page);
    if (keepPtx(page)) {
        page.result.language = CleanText::Language::Ptx;
        return page.finish();
    }
    restoreKeywords(page);
    if (std::optional<InputError> refusal = refusalOfLanguage(page))
        return {.text = std::string(text), .refusal = std::move(refusal)};
    passOverOmissions(page);
    removeProse(page);
    addSemicolons(page);
    closeBraces(page);
    numberDuplicates(page);
    noteHip(page);
    return page.finish();
}

} // namespace warpscope::paste
