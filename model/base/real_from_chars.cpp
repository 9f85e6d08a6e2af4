#include "model/base/real_from_chars.h"

#include <cmath>
#include <cstdlib>
#include <string>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace warpscope {

std::from_chars_result realFromChars(const char* first, const char* last, double& value,
                                     std::chars_format format) {
#if defined(__EMSCRIPTEN__) || defined(__APPLE__)
    const std::string prefix = format == std::chars_format::hex ? "0x" : "";
    const std::string text = prefix + std::string(first, last);
    char* end = nullptr;
#ifdef __APPLE__
    value = strtod_l(text.c_str(), &end, nullptr); // The desktop's locale may want a decimal comma.
#else
    value = std::strtod(text.c_str(), &end);
#endif
    const std::ptrdiff_t used = end - text.c_str() - std::ssize(prefix);
    if (used <= 0)
        return {first, std::errc::invalid_argument};
    return {first + used, std::isinf(value) ? std::errc::result_out_of_range : std::errc()};
#else
    return std::from_chars(first, last, value, format);
#endif
}

} // namespace warpscope
