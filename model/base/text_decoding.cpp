#include "model/base/text_decoding.h"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

constexpr char32_t kReplacementCharacter = 0xFFFD;

/// Bytes 0x80 to 0x9F, where Windows-1252 differs from Latin-1.
constexpr std::array<char16_t, 32> kWindows1252{
    0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};

constexpr std::array<Lookalike, 25> kLookalikes{{
    {"\u00A0", " "},  {"\u2002", " "},  {"\u2003", " "}, {"\u2007", " "}, {"\u2009", " "},
    {"\u202F", " "},  {"\u3000", " "},  {"\u00AD", ""},  {"\u200B", ""},  {"\u2060", ""},
    {"\uFEFF", ""},   {"\u2010", "-"},  {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"},
    {"\u2014", "--"}, {"\u2212", "-"},  {"\u2018", "'"}, {"\u2019", "'"}, {"\u201C", "\""},
    {"\u201D", "\""}, {"\u201E", "\""}, {"\u2217", "*"}, {"\u00D7", "*"}, {"\u2026", "..."},
}};

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

void appendCodePoint(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int continuations = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr std::array<unsigned, 4> leads{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(leads[continuations] | code >> (6 * continuations));
    for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6)
        text += static_cast<char>(0x80 | (code >> shift & 0x3F));
}

/// The length of the UTF-8 character that the bytes start with, or 0 if they start with none.
std::size_t validSequenceBytes(std::string_view bytes) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    if (lead < 0x80)
        return 1;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || bytes.size() < length)
        return 0;
    char32_t code = lead & (0x7F >> length);
    for (const char byte : bytes.substr(1, length - 1)) {
        if (!continuesCharacter(byte))
            return 0;
        code = code << 6 | (byte & 0x3F);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

std::string withUnixLineEnds(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r')
            result += text[at];
        else if (at + 1 == text.size() || text[at + 1] != '\n')
            result += '\n';
    }
    return result;
}

} // namespace

DetectedEncoding detectEncoding(std::string_view head) {
    if (head.starts_with("\xEF\xBB\xBF"))
        return {TextEncoding::Bytes, 3};
    if (head.starts_with("\xFF\xFE"))
        return {TextEncoding::Utf16LittleEndian, 2};
    if (head.starts_with("\xFE\xFF"))
        return {TextEncoding::Utf16BigEndian, 2};

    // Our inputs are mostly ASCII, so in UTF-16 every other byte is zero.
    const std::size_t units = std::min<std::size_t>(head.size() / 2, 256);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < 2 * units; ++at)
        zeros[at % 2] += head[at] == '\0' ? 1 : 0;
    if (2 * zeros[1] > units && 8 * zeros[0] < units)
        return {TextEncoding::Utf16LittleEndian, 0};
    if (2 * zeros[0] > units && 8 * zeros[1] < units)
        return {TextEncoding::Utf16BigEndian, 0};
    return {};
}

std::size_t appendUtf16(std::string& text, std::string_view bytes, TextEncoding encoding) {
    const std::size_t high = encoding == TextEncoding::Utf16BigEndian ? 0 : 1;
    const auto unitAt = [&](std::size_t at) -> char32_t {
        return static_cast<unsigned char>(bytes[at + high]) << 8 |
               static_cast<unsigned char>(bytes[at + 1 - high]);
    };
    std::size_t at = 0;
    for (; at + 2 <= bytes.size(); at += 2) {
        char32_t code = unitAt(at);
        const bool startsPair = (code & 0xFC00) == 0xD800;
        if (startsPair && at + 4 > bytes.size())
            break;
        if (startsPair && (unitAt(at + 2) & 0xFC00) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unitAt(at) & 0x3FF));
        } else if ((code & 0xF800) == 0xD800) {
            code = kReplacementCharacter;
        }
        appendCodePoint(text, code);
    }
    return at;
}

std::string toValidUtf8(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        const std::size_t length = validSequenceBytes(bytes);
        const auto byte = static_cast<unsigned char>(bytes[0]);
        if (length > 0)
            text += bytes.substr(0, length);
        else
            appendCodePoint(text, byte < 0xA0 ? kWindows1252[byte - 0x80] : byte);
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string decodeText(std::string_view bytes) {
    const DetectedEncoding detected = detectEncoding(bytes);
    bytes.remove_prefix(detected.markBytes);
    if (detected.encoding == TextEncoding::Bytes)
        return withUnixLineEnds(toValidUtf8(bytes));
    std::string text;
    if (appendUtf16(text, bytes, detected.encoding) < bytes.size())
        appendCodePoint(text, kReplacementCharacter);
    return withUnixLineEnds(text);
}

std::optional<Lookalike> lookalikeAt(std::string_view text) {
    if (text.empty() || static_cast<unsigned char>(text[0]) < 0x80)
        return std::nullopt;
    for (const Lookalike& lookalike : kLookalikes) {
        if (text.starts_with(lookalike.typographic))
            return lookalike;
    }
    return std::nullopt;
}

std::string withPlainPunctuation(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const Lookalike next =
            lookalikeAt(text).value_or(Lookalike{text.substr(0, 1), text.substr(0, 1)});
        plain += next.plain;
        text.remove_prefix(next.typographic.size());
    }
    return plain;
}

std::string printable(std::string_view bytes) {
    std::string text = toValidUtf8(bytes);
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        if (byte < ' ' || byte == 0x7F)
            text[at] = byte == '\t' || byte == '\n' ? ' ' : '?';
        else if (byte == 0xC2 && static_cast<unsigned char>(text[at + 1]) < 0xA0)
            text[at + 1] = '\xBF'; // A control character of the second block becomes "¿".
    }
    return text;
}

std::size_t characterCount(std::string_view text) {
    return text.size() - std::ranges::count_if(text, continuesCharacter);
}

} // namespace warpscope
