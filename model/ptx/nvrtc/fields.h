#pragma once

// How the helper program and its caller pass texts: each is its length, a newline and its bytes.

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope::ptx {

/// The helper's reply. The lowered name of each name expression follows these.
enum ReplyField : std::size_t {
    kReplyStatus,
    kReplyTarget,
    kReplyLog,
    kReplyPtx,
    kReplyFieldCount
};

inline std::string joinFields(const std::vector<std::string>& fields) {
    std::string text;
    for (const std::string& field : fields)
        text.append(std::to_string(field.size())).append("\n").append(field);
    return text;
}

/// Nothing if the text is damaged or cut short.
inline std::vector<std::string> splitFields(std::string_view text) {
    std::vector<std::string> fields;
    while (!text.empty()) {
        std::size_t length = 0;
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), length);
        const std::size_t start = parsed.ptr - text.data() + 1;
        if (parsed.ec != std::errc() || start > text.size() || length > text.size() - start)
            return {};
        fields.emplace_back(text.substr(start, length));
        text.remove_prefix(start + length);
    }
    return fields;
}

} // namespace warpscope::ptx
