#include "model/trace/kernel_name.h"

#include "model/base/characters.h"
#include "model/base/wording.h"
#include "model/trace/trace_limits.h"

#include <charconv>

namespace warpscope {
namespace {

/// Only the name itself is decoded: a full demangler can be made to take exponential time.
std::string unmangledName(std::string_view mangled) {
    std::string_view rest = mangled.substr(2);
    const bool nested = rest.starts_with('N');
    rest.remove_prefix(nested ? 1 : 0);
    std::string name;
    do {
        rest.remove_prefix(rest.starts_with('L') ? 1 : 0);
        std::size_t length = 0;
        rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr -
                           rest.data());
        if (length == 0 || length > rest.size())
            break;
        if (!rest.starts_with("_GLOBAL__N"))
            name.append(name.empty() ? "" : "::").append(rest.substr(0, length));
        rest.remove_prefix(length);
    } while (nested);
    return name.empty() ? std::string(mangled) : name;
}

std::string withoutSignature(std::string_view name) {
    if (name.starts_with("void "))
        name.remove_prefix(5);
    if (!name.ends_with(')'))
        return std::string(name);
    int depth = 0;
    for (std::size_t at = name.size() - 1; at > 0; --at) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth == 0)
            return std::string(name.substr(0, at));
    }
    return std::string(name);
}

} // namespace

std::string readableKernelName(std::string_view name) {
    return clipped(printable(name.starts_with("_Z") ? unmangledName(name) : withoutSignature(name)),
                   kMaxTraceNameBytes);
}

std::string bareKernelName(std::string_view name) {
    std::string bare = readableKernelName(name);
    constexpr std::string_view kUnnamed = "<unnamed>::";
    if (const std::size_t at = bare.find(kUnnamed); at != std::string::npos)
        bare.erase(at, kUnnamed.size());
    bare = bare.substr(0, bare.find_first_of("<["));
    return bare.substr(bare.rfind(':') + 1);
}

bool isKernelNamed(std::string_view kernel, std::string_view wanted) {
    return kernel == readableKernelName(wanted) || bareKernelName(kernel) == wanted;
}

} // namespace warpscope
