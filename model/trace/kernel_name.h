#pragma once

#include <string>
#include <string_view>

namespace warpscope {

/// "ns::add" for "_ZN2ns3addEPf" and for "ns::add(float*)". Template arguments are kept only if the
/// name was not mangled.
std::string readableKernelName(std::string_view name);
/// "add" for any spelling of that kernel, so that two tools' names can be compared.
std::string bareKernelName(std::string_view name);
/// Whether a user who asks for `wanted` means this kernel: "add" means "ns::add<float>" too.
bool isKernelNamed(std::string_view kernel, std::string_view wanted);

} // namespace warpscope
