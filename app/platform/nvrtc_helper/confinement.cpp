// NVRTC opens files through a few functions of the system, and is given ours in their place.

#include "app/platform/nvrtc_helper/confinement.h"

#include <QDir>
#include <QFile>

#include <algorithm>
#include <optional>

#ifdef Q_OS_WIN
#include <windows.h>

#include <dbghelp.h>
#else
#include <cerrno>
#include <fcntl.h>
#endif

namespace warpscope {
namespace {

std::optional<QStringList> readableFolders;

[[maybe_unused]] bool mayRead(const QString& name) {
    // A toolkit may be put together from links, so the path is taken as it is spelled.
    const QString path = QDir::cleanPath(QDir::fromNativeSeparators(name));
    return !readableFolders || std::ranges::any_of(*readableFolders, [&](const QString& folder) {
        return (path + "/").startsWith(folder);
    });
}

#ifdef Q_OS_WIN
HANDLE WINAPI openWide(LPCWSTR name, DWORD access, DWORD sharing, LPSECURITY_ATTRIBUTES security,
                       DWORD creation, DWORD flags, HANDLE model) {
    if (mayRead(QString::fromWCharArray(name)))
        return CreateFileW(name, access, sharing, security, creation, flags, model);
    SetLastError(ERROR_FILE_NOT_FOUND);
    return INVALID_HANDLE_VALUE;
}

HANDLE WINAPI openNarrow(LPCSTR name, DWORD access, DWORD sharing, LPSECURITY_ATTRIBUTES security,
                         DWORD creation, DWORD flags, HANDLE model) {
    return openWide(QString::fromLocal8Bit(name).toStdWString().c_str(), access, sharing, security,
                    creation, flags, model);
}

/// A library calls the system through its table of imports, which the loader has filled.
void replaceImport(HMODULE library, QByteArrayView name, ULONG_PTR replacement) {
    auto* const base = reinterpret_cast<char*>(library);
    ULONG size = 0;
    const auto* from = static_cast<const IMAGE_IMPORT_DESCRIPTOR*>(
        ImageDirectoryEntryToData(library, TRUE, IMAGE_DIRECTORY_ENTRY_IMPORT, &size));
    for (; from != nullptr && from->OriginalFirstThunk != 0; ++from) {
        const auto* wanted = reinterpret_cast<const ULONG_PTR*>(base + from->OriginalFirstThunk);
        auto* slot = reinterpret_cast<ULONG_PTR*>(base + from->FirstThunk);
        for (; *wanted != 0; ++wanted, ++slot) {
            if (IMAGE_SNAP_BY_ORDINAL(*wanted) ||
                name != base + *wanted + offsetof(IMAGE_IMPORT_BY_NAME, Name))
                continue;
            DWORD protection = 0;
            if (VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &protection) == 0)
                throw std::runtime_error("NVRTC cannot be kept to the scenario's folders");
            *slot = replacement;
            VirtualProtect(slot, sizeof *slot, protection, &protection);
        }
    }
}
#endif

} // namespace

void confine([[maybe_unused]] const QByteArrayList& libraries, const QByteArrayList& folders) {
    readableFolders.emplace();
    for (const QByteArray& folder : folders)
        *readableFolders << QDir::cleanPath(QString::fromUtf8(folder)) + "/";
#ifdef Q_OS_WIN
    // NVRTC may carry its C library, or use one of the system's.
    for (const QByteArray& path : libraries + QByteArrayList{"ucrtbase.dll", "msvcrt.dll"}) {
        const QString name = QFileInfo(QString::fromUtf8(path)).fileName();
        if (HMODULE library = GetModuleHandleW(name.toStdWString().c_str())) {
            replaceImport(library, "CreateFileW", reinterpret_cast<ULONG_PTR>(&openWide));
            replaceImport(library, "CreateFileA", reinterpret_cast<ULONG_PTR>(&openNarrow));
        }
    }
#endif
}

} // namespace warpscope

#ifdef Q_OS_LINUX
// The loader finds these before the C library's.
extern "C" std::FILE* warpscopeOpenStream(const char* name, const char* mode) __asm__("fopen");
extern "C" int warpscopeOpen(const char* name, int flags, mode_t mode) __asm__("open");

std::FILE* warpscopeOpenStream(const char* name, const char* mode) {
    errno = ENOENT;
    return warpscope::mayRead(QFile::decodeName(name)) ? fopen64(name, mode) : nullptr;
}

int warpscopeOpen(const char* name, int flags, mode_t mode) {
    errno = ENOENT;
    return warpscope::mayRead(QFile::decodeName(name)) ? openat(AT_FDCWD, name, flags, mode) : -1;
}
#endif
