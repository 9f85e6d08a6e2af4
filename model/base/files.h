#pragma once

// All that the engine knows of files. It asks a `Files` for a name and gets text back. Whether that
// comes from the disk, a pipe or an exported picture is the business of app/platform.

#include "model/base/diagnostic.h"
#include "model/base/paths.h"

#include <memory>
#include <span>

namespace warpscope {

/// One pass over a file's text, as valid UTF-8 without a byte-order mark.
class TextStream {
public:
    virtual ~TextStream() = default;

    /// Appends the next piece, or returns false at the end. Throws InputError.
    virtual bool appendTo(std::string& text) = 0;
    virtual double fractionRead() const = 0;
    /// Whether compressed data ended before its end marker.
    virtual bool cutOff() const = 0;
    /// Whether compressed data has grown far more than real files do, so that a limit lies ahead.
    virtual bool growsSuspiciously() const = 0;
};

/// What a file holds. It can be read any number of times. Both members throw InputError.
class FileContent {
public:
    virtual ~FileContent() = default;

    /// `name` is the file's in diagnostics.
    virtual std::unique_ptr<TextStream> text(const std::string& name) const = 0;
    /// Neither decompressed nor decoded.
    virtual std::string stored() const = 0;
};

struct InputFile {
    std::filesystem::path path; ///< With links resolved, so that it tells files apart.
    std::string name;           ///< In diagnostics.
    std::uint64_t storedBytes = 0;
    std::shared_ptr<const FileContent> content;
};

/// Text that is at hand already, in place of a file.
InputFile fileOfText(std::string name, std::string text);
/// The whole text, with "\n" line ends. Throws InputError, at `range`, for a file that cannot be
/// read or has more than `maxBytes`.
std::string readText(const InputFile& file, std::uint64_t maxBytes, const SourceRange& range = {});

struct FileQuery {
    enum class Search {
        Folders,  ///< Beside the file that names it, and then in each of the folders.
        Header,   ///< The same, and then where projects usually keep their headers.
        Beside,   ///< Only beside the file that names it.
        Anywhere, ///< In the folders, and then as a path of its own, wherever that leads.
    };

    std::string name;           ///< As written.
    std::filesystem::path from; ///< The file that names it. Empty for the scenario itself.
    Search search = Search::Folders;
    /// Only regular files under these are read, once symbolic links are resolved.
    std::vector<std::filesystem::path> folders;
};

struct FileLookup {
    enum class Outcome {
        Found,
        Missing,
        NotRegular, ///< A folder, a pipe or a device.
        Outside,    ///< It exists, but not under the folders that may be read.
        NotCarried, ///< The export was made with it, but it was too large to travel.
    };

    Outcome outcome = Outcome::Missing;
    InputFile file; ///< If found.
    /// If it is outside: the folder that would have to be allowed. If it was found, but only where
    /// projects usually keep their headers: that folder.
    std::filesystem::path folder;

    bool found() const { return outcome == Outcome::Found; }
    /// Whether the file is known to exist, although it cannot be read from here.
    bool outOfReach() const {
        return outcome == Outcome::Outside || outcome == Outcome::NotCarried;
    }
};

/// The error for a file that is needed and was not found. `what` is "The header", for example.
InputError unreadFileError(const FileLookup& lookup, std::string_view what, const std::string& name,
                           const SourceRange& range);

/// "cannot write out.svg: No space left on device"
class WriteError : public std::runtime_error {
public:
    WriteError(const std::filesystem::path& path, const std::string& cause);
};

/// A file in a private folder. Both go when this does. Reading and writing throw WriteError.
class TemporaryFile {
public:
    virtual ~TemporaryFile() = default;

    virtual std::filesystem::path path() const = 0;
    /// Others who open the path see the bytes at once.
    virtual void writeAt(std::uint64_t offset, std::string_view bytes) = 0;
    virtual void readAt(std::uint64_t offset, std::span<char> bytes) = 0;
};

/// Several threads may use it at once.
class Files {
public:
    virtual ~Files() = default;

    virtual FileLookup find(const FileQuery& query) const = 0;
    /// Throws WriteError.
    virtual std::unique_ptr<TemporaryFile> temporaryFile(const std::string& name) const = 0;
};

} // namespace warpscope
