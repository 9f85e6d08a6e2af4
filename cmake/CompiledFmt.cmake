# Makes fmt::fmt from fmt's headers. Used as headers alone, it would be compiled again for every layer.

warpscope_find_header(fmt_header fmt/format.h)
file(CONFIGURE OUTPUT generated/fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl(locale_ref) -> char;
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
}
]])
add_library(fmt STATIC ${PROJECT_BINARY_DIR}/generated/fmt.cpp)
target_link_libraries(fmt PUBLIC fmt_header)
add_library(fmt::fmt ALIAS fmt)
