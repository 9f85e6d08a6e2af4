#include "app/platform/real_path.h"

#ifdef _WIN32
#include <qt_windows.h>
#endif

namespace warpscope {

std::filesystem::path realPath(const std::filesystem::path& path, std::error_code& error) {
    std::filesystem::path real = std::filesystem::canonical(path, error);
#ifdef _WIN32
    if (error)
        return real;
    HANDLE file = CreateFileW(real.c_str(), 0, 0, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    std::wstring resolved(GetFinalPathNameByHandleW(file, nullptr, 0, 0), L'\0');
    resolved.resize(GetFinalPathNameByHandleW(file, resolved.data(), resolved.size(), 0));
    CloseHandle(file);
    // The answer is \\?\C:\name. A network drive keeps its letter, since MinGW's paths cannot
    // hold a server's name.
    if (resolved.size() > 6 && resolved[5] == L':')
        real = resolved.substr(4);
#endif
    return real;
}

} // namespace warpscope
