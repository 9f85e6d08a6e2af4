#pragma once

#include "model/base/dim3.h"

#include <array>
#include <optional>
#include <string_view>

namespace warpscope {

/// Reads the words and numbers of a machine-written line. It is the hot loop of every large trace.
class TokenCursor {
public:
    explicit TokenCursor(std::string_view text)
        : at_(text.data()), end_(text.data() + text.size()), token_(at_) {}

    /// Empty at the end of the line.
    std::string_view word() {
        startToken();
        while (at_ != end_ && !isBlank(*at_))
            ++at_;
        return {token_, static_cast<std::size_t>(at_ - token_)};
    }

    /// With or without "0x".
    std::optional<std::uint64_t> hexadecimal() {
        startToken();
        if (end_ - at_ > 2 && at_[0] == '0' && (at_[1] | 0x20) == 'x')
            at_ += 2;
        const char* digits = at_;
        const char* at = at_;
        std::uint64_t value = 0;
        for (std::uint8_t digit = 0; at != end_ && (digit = digitValue(*at)) < 16; ++at)
            value = value << 4 | digit;
        at_ = at;
        return wholeWord(at != digits && at - digits <= 16, value);
    }

    std::optional<std::uint64_t> decimal() {
        startToken();
        return decimalDigits();
    }

    /// A negative number comes modulo 2^64, ready to be added to an address.
    std::optional<std::uint64_t> signedDecimal() {
        startToken();
        if (at_ == end_ || *at_ != '-')
            return decimalDigits();
        ++at_;
        const std::optional<std::uint64_t> magnitude = decimalDigits();
        return magnitude ? std::optional(0 - *magnitude) : std::nullopt;
    }

    /// The whole word that the last call read or failed to read.
    std::string_view lastWord() const {
        return TokenCursor({token_, static_cast<std::size_t>(end_ - token_)}).word();
    }
    std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

private:
    static constexpr std::array<std::uint8_t, 256> kDigitValues = [] {
        std::array<std::uint8_t, 256> values{};
        values.fill(0xFF);
        for (std::uint8_t digit = 0; digit < 16; ++digit)
            values["0123456789abcdef"[digit]] = values["0123456789ABCDEF"[digit]] = digit;
        return values;
    }();

    static std::uint8_t digitValue(char each) {
        return kDigitValues[static_cast<unsigned char>(each)];
    }
    static bool isBlank(char each) { return each == ' ' || each == '\t'; }

    void startToken() {
        while (at_ != end_ && isBlank(*at_))
            ++at_;
        token_ = at_;
    }

    std::optional<std::uint64_t> decimalDigits() {
        const char* digits = at_;
        const char* at = at_;
        std::uint64_t value = 0;
        for (std::uint8_t digit = 0; at != end_ && (digit = digitValue(*at)) < 10; ++at)
            value = value * 10 + digit;
        at_ = at;
        return wholeWord(at != digits && at - digits <= 19, value);
    }

    std::optional<std::uint64_t> wholeWord(bool valid, std::uint64_t value) const {
        return valid && (at_ == end_ || isBlank(*at_)) ? std::optional(value) : std::nullopt;
    }

    const char* at_;
    const char* end_;
    const char* token_;
};

/// "3,0,1", "(3, 0, 1)" or "3x0x1". Nothing if a number is beyond what a grid allows.
std::optional<Dim3> parseTriple(std::string_view text);
/// Nothing unless a GPU could run a launch of this shape.
std::optional<Dim3> parseGridShape(std::string_view text);
std::optional<Dim3> parseBlockShape(std::string_view text);
/// Nothing if the block lies outside the grid.
std::optional<std::uint64_t> linearBlockIndex(const Dim3& block, const Dim3& grid);

} // namespace warpscope
