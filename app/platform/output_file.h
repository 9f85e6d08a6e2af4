#pragma once

#include "model/base/files.h"

class QFileDevice;

namespace warpscope {

/// The output was to go over a file that the command read.
class ReplacesInputError : public WriteError {
public:
    explicit ReplacesInputError(const std::filesystem::path& path);
};

/// Throws ReplacesInputError for a file that is in use, by any of its names.
void refuseToReplaceInput(const std::filesystem::path& path);

/// Every file that we write for a user. It is written elsewhere and takes its place at the end, so
/// that a failure or a cancelled job leaves an earlier file whole and no partial one. That file's
/// permissions, owner and other names stay. Every member throws WriteError.
class OutputFile {
public:
    enum class Purpose {
        Output, ///< It never replaces a file that was read.
        Save,   ///< It is the new text of the file that was opened.
    };

    explicit OutputFile(std::filesystem::path target, Purpose purpose = Purpose::Output);
    /// Discards what was not committed.
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    void check(bool succeeded) const;
    void copyIntoTarget();

    std::filesystem::path target_;
    Purpose purpose_;
    std::unique_ptr<QFileDevice> draft_;
};

void writeOutputFile(const std::filesystem::path& path, std::string_view bytes,
                     OutputFile::Purpose purpose = OutputFile::Purpose::Output);

} // namespace warpscope
