#pragma once

#ifdef _WIN32

#include <qt_windows.h>

#include <cstdint>

namespace warpscope {

/// The processes in a job end when it does, which is at the latest when we do.
class WindowsJob {
public:
    explicit WindowsJob(DWORD limitFlags, std::uint64_t memoryBytes = 0) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags =
            limitFlags | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
            (memoryBytes != 0 ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0);
        limits.ProcessMemoryLimit = memoryBytes;
        SetInformationJobObject(job_, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    }
    ~WindowsJob() { CloseHandle(job_); }
    WindowsJob(const WindowsJob&) = delete;
    WindowsJob& operator=(const WindowsJob&) = delete;

    void add(DWORD processId) const {
        HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, processId);
        AssignProcessToJobObject(job_, process);
        CloseHandle(process);
    }

private:
    HANDLE job_ = CreateJobObjectW(nullptr, nullptr);
};

} // namespace warpscope

#endif
