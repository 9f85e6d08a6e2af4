#pragma once

namespace warpscope {

enum class OperatingSystem { Linux, Windows, MacOs, Browser };

inline constexpr OperatingSystem kThisSystem =
#if defined(__EMSCRIPTEN__)
    OperatingSystem::Browser;
#elif defined(_WIN32)
    OperatingSystem::Windows;
#elif defined(__APPLE__)
    OperatingSystem::MacOs;
#else
    OperatingSystem::Linux;
#endif

} // namespace warpscope
