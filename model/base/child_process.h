#pragma once

// Other programs and libraries. Its source file has platform calls.

#include "model/base/control.h"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpscope {

/// A program to run without a shell, so its arguments stay text.
struct ChildCommand {
    std::filesystem::path program;
    std::vector<std::string> arguments;
    std::string input;
    std::chrono::milliseconds timeLimit = std::chrono::minutes(1);
    std::uint64_t memoryLimitBytes = 0;      ///< Of address space. Zero sets none.
    std::size_t outputLimitBytes = 64 << 20; ///< Output and errors together.
};

struct ChildResult {
    enum class End { Exited, NotStarted, Crashed, TimedOut, TooMuchOutput };

    End end = End::NotStarted;
    int status = 0; ///< If it exited.
    std::string output;
    std::string errors;

    bool succeeded() const { return end == End::Exited && status == 0; }
};

/// Waits for the program. On cancellation it ends the program and throws Cancelled.
ChildResult runChild(const ChildCommand& command, const Control& control = {});

/// Looks in `firstFolders`, then on the PATH.
std::optional<std::filesystem::path>
findProgram(const std::string& name, const std::vector<std::filesystem::path>& firstFolders = {});
/// One of our own programs, beside the running one or where it is installed.
std::optional<std::filesystem::path> findHelperProgram(const std::string& name);
/// Lets a program take this one's place, arguments and streams. It returns only if that fails.
void becomeProgram(const std::filesystem::path& program, char** argv);
/// Where the running program lies.
std::filesystem::path ownProgramFolder();
/// Empty if the variable is not set.
std::string environmentVariable(const char* name);
/// Makes standard input and output pass bytes unchanged, where the platform would translate them.
void useBinaryStandardStreams();
/// The width of the terminal that a stream goes to, if it goes to one that takes ANSI codes.
std::optional<int> terminalColumns(std::FILE* stream);

/// A shared library, which stays loaded until the program ends.
class DynamicLibrary {
public:
    /// Throws std::runtime_error with the loader's reason.
    explicit DynamicLibrary(const std::filesystem::path& path);

    /// Null if the library lacks it.
    template <typename Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

private:
    void* symbol(const char* name) const;

    void* handle = nullptr;
};

} // namespace warpscope
