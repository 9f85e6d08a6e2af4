#include "model/base/base64.h"

#include <cstdint>

namespace warpscope {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::string_view kBase64Filler = " \t\r\n=";

} // namespace

std::string toBase64(std::string_view bytes) {
    std::string text;
    std::uint32_t bits = 0;
    int bitCount = 0;
    for (const char byte : bytes) {
        bits = bits << 8 | static_cast<std::uint8_t>(byte);
        for (bitCount += 8; bitCount >= 6; bitCount -= 6)
            text += kBase64Digits[bits >> (bitCount - 6) & 63];
    }
    if (bitCount > 0)
        text += kBase64Digits[bits << (6 - bitCount) & 63];
    text.append((4 - text.size() % 4) % 4, '=');
    return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
    std::string bytes;
    std::uint32_t bits = 0;
    int bitCount = 0;
    for (const char character : text) {
        if (kBase64Filler.find(character) != std::string_view::npos)
            continue;
        const std::size_t digit = kBase64Digits.find(character);
        if (digit == std::string_view::npos)
            return std::nullopt;
        bits = bits << 6 | static_cast<std::uint32_t>(digit);
        bitCount += 6;
        if (bitCount >= 8) {
            bitCount -= 8;
            bytes += static_cast<char>(bits >> bitCount);
        }
    }
    return bytes;
}

} // namespace warpscope
