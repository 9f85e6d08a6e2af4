#pragma once

// What Qt has no call for: this process's own streams, and handing it over to another program.
// The calls that speak of a console do something only on Windows.

#include <filesystem>
#include <optional>
#include <string_view>

namespace warpscope {

enum class StandardStream { Output, Errors };

/// Lets a program take this one's place, arguments and streams. It returns only if that fails.
void becomeProgram(const std::filesystem::path& program, char** argv);
/// Ends this process so that its parent sees which signal was the cause.
void endBySignal(int number);

/// A program with a window starts without a console. This joins its parent's, if that has one.
void joinParentConsole();
/// Closes a console that was opened for this program alone, as on a double click.
void closeOwnConsole();
/// Shows in a message box the errors that no console or pipe has taken.
void showUnseenErrors();

/// Makes standard input pass bytes unchanged, where the platform would translate line ends.
void useBinaryStandardInput();
/// Writes UTF-8 at once. A file or a pipe gets the same bytes on every platform.
std::error_code writeToStream(StandardStream stream, std::string_view text);
/// The width of the terminal that a stream goes to, if it goes to one that takes ANSI codes.
std::optional<int> terminalColumns(StandardStream stream);

} // namespace warpscope
