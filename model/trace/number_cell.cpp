// A cell that is no plain number loses its exponent, its zero fraction and its separators in turn.
// Each step acts only where no digit is lost or in doubt. What is still no number is refused, with
// the likeliest cause.

#include "model/trace/number_cell.h"

#include "model/base/characters.h"
#include "model/base/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpscope {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

bool consistsOf(std::string_view text, std::string_view characters) {
    return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::errc parsePlainNumber(std::string_view text, std::uint64_t& value) {
    const bool hexadecimal = text.size() > 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
    const char* end = text.data() + text.size();
    const auto parsed = hexadecimal ? std::from_chars(text.data() + 2, end, value, 16)
                                    : std::from_chars(text.data(), end, value);
    return parsed.ptr == end ? parsed.ec : std::errc::invalid_argument;
}

/// "1,234,567" without its separators, and any other text as it is.
std::string withoutGrouping(std::string text) {
    const std::size_t first = text.find_first_not_of(kDecimalDigits);
    if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0)
        return text;
    const char separator = text[first];
    for (std::size_t at = first; at < text.size(); at += 4) {
        if (text[at] != separator || !consistsOf(text.substr(at + 1, 3), kDecimalDigits))
            return text;
    }
    if (std::string_view(",.' _").find(separator) != std::string_view::npos)
        std::erase(text, separator);
    return text;
}

/// A data frame writes "128.0" in any column that also has empty cells.
std::string withoutZeroFraction(const std::string& text) {
    const std::size_t point = text.find_last_of(".,");
    const bool zeros = point != std::string::npos && consistsOf(text.substr(point + 1), "0");
    const bool thousands = zeros && text.size() - point == 4 && withoutGrouping(text) != text;
    return zeros && !thousands ? text.substr(0, point) : text;
}

/// "4.096e+03" has all its digits and becomes "4096". "1.4E+14" has not, and stays as it is.
std::string withoutExponent(const std::string& text) {
    const std::size_t mark = text.find_first_of("eE");
    if (mark == std::string::npos || text.find_first_of(".,") != 1 || mark < 2)
        return text;
    const std::string fraction = text.substr(2, mark - 2);
    std::uint64_t exponent = 0;
    const std::size_t digitsAt = mark + (text[mark + 1] == '+' ? 2 : 1);
    if (parsePlainNumber(std::string_view(text).substr(digitsAt), exponent) != std::errc() ||
        exponent > fraction.size() ||
        fraction.find_first_not_of('0', exponent) != std::string::npos)
        return text;
    return text[0] + fraction.substr(0, exponent);
}

bool isAmbiguousGroup(std::string_view text, bool commaMayBeDecimal) {
    const std::size_t mark = text.find_first_not_of(kDecimalDigits);
    return mark >= 1 && mark <= 3 && text[0] != '0' && text.size() == mark + 4 &&
           consistsOf(text.substr(mark + 1), kDecimalDigits) &&
           (text[mark] == '.' || (text[mark] == ',' && commaMayBeDecimal));
}

const char* whyNoWholeNumber(std::string_view text) {
    const std::size_t exponent = text.find_first_of("eE");
    if (exponent != std::string_view::npos &&
        consistsOf(text.substr(0, exponent), "0123456789.,") &&
        text.find_first_of(".,+") != std::string_view::npos)
        return "has been rounded by a spreadsheet, and its last digits are lost; format the column "
               "as text, or write addresses as 0x hexadecimal";
    if (text.starts_with('-') && text.find_first_of(kDecimalDigits) == 1)
        return "is negative; leave the cell empty for an inactive lane";
    if (consistsOf(text, "0123456789abcdefABCDEF"))
        return "is not decimal; write 0x before a hexadecimal number";
    if (consistsOf(text, "0123456789.,"))
        return "is not a whole number";
    return "is not a decimal or 0x hexadecimal number";
}

} // namespace

bool lostDigits(std::string_view last, std::size_t previousCharacters) {
    // Device addresses all have the same length. Small hand-written offsets do not.
    constexpr std::size_t kDeviceAddressCharacters = 11;
    return last == "0x" ||
           (previousCharacters >= kDeviceAddressCharacters && last.size() < previousCharacters &&
            consistsOf(last, "0123456789abcdefxABCDEF"));
}

std::uint64_t wholeNumberIn(std::string_view cell, std::string_view column, const LineReader& lines,
                            bool commaMayBeDecimal) {
    std::uint64_t value = 0;
    if (parsePlainNumber(cell, value) == std::errc())
        return value;

    const auto refusal = [&](std::string_view why) {
        return lines.error(fmt::format("{} '{}' {}", column, clipped(cell, 40), why), cell);
    };
    std::string text = withPlainPunctuation(cell);
    // An apostrophe or ="..." is how people keep a spreadsheet from rounding a long number.
    if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"'))
        text = text.substr(2, text.size() - 3);
    text.erase(0, text.find_first_not_of("'+"));
    if (isAmbiguousGroup(text, commaMayBeDecimal))
        throw refusal("may be a fraction or a number of thousands; write it without the separator");
    text = withoutGrouping(withoutZeroFraction(withoutExponent(text)));
    const std::errc problem = parsePlainNumber(text, value);
    if (problem == std::errc::result_out_of_range)
        throw refusal("does not fit in 64 bits");
    if (problem != std::errc())
        throw refusal(whyNoWholeNumber(text));
    return value;
}

} // namespace warpscope
