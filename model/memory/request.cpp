#include "model/memory/request.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::array kSpaceNames{"global", "local", "shared", "constant"};
constexpr std::array kOpNames{"load", "store", "atomic", "reduce", "matrix"};
constexpr std::array kCacheOpNames{"default", "ca", "cg", "cs",       "lu",          "cv",
                                   "nc",      "wb", "wt", "volatile", "no_allocate", "cas"};

template <typename Enum, typename Names>
std::optional<Enum> enumNamed(const Names& names, std::string_view name) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        return std::nullopt;
    return static_cast<Enum>(found - names.begin());
}

} // namespace

const char* nameOf(Space space) {
    return kSpaceNames[static_cast<int>(space)];
}
const char* nameOf(Op op) {
    return kOpNames[static_cast<int>(op)];
}
const char* nameOf(CacheOp cacheOp) {
    return kCacheOpNames[static_cast<int>(cacheOp)];
}
std::optional<Space> spaceNamed(std::string_view name) {
    return enumNamed<Space>(kSpaceNames, name);
}
std::optional<Op> opNamed(std::string_view name) {
    return enumNamed<Op>(kOpNames, name);
}
std::optional<CacheOp> cacheOpNamed(std::string_view name) {
    const std::optional<CacheOp> named = enumNamed<CacheOp>(kCacheOpNames, name);
    return named == CacheOp::Cas ? std::nullopt : named;
}

} // namespace warpscope
