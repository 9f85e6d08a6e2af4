#include "model/base/atomic_file.h"

namespace warpscope {

WriteError::WriteError(const std::filesystem::path& path, const std::string& cause)
    : std::runtime_error("cannot write " + utf8Of(path) + ": " + cause) {}

AtomicFile::AtomicFile(std::filesystem::path target) : target_(std::move(target)) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status status = fs::status(target_, error);
    if (fs::is_directory(status) || !target_.has_filename())
        throw WriteError(target_, "it is a folder");

    if (fs::is_other(status)) {
        temporary_ = target_;
        file_ = openFile(temporary_, "wb");
    } else {
        // Renaming would replace even a file that is protected from writing.
        if (fs::exists(status) && !openFile(target_, "ab"))
            throw WriteError(target_, lastSystemError());
        destination_ = fs::weakly_canonical(target_, error);
        if (error)
            throw WriteError(target_, error.message());
        temporary_ = destination_.parent_path() / randomFileName();
        temporary_ += target_.extension();
        file_ = openFile(temporary_, "wbx");
    }
    if (!file_)
        throw WriteError(target_, lastSystemError());
    if (fs::is_regular_file(status))
        fs::permissions(temporary_, status.permissions(), error);
}

AtomicFile::~AtomicFile() {
    file_.reset();
    std::error_code ignored;
    if (!destination_.empty())
        std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw WriteError(target_, lastSystemError());
}

void AtomicFile::commit() {
    if (std::fclose(file_.release()) != 0)
        throw WriteError(target_, lastSystemError());
    if (destination_.empty())
        return;
    std::error_code error;
    std::filesystem::rename(temporary_, destination_, error);
    if (error)
        throw WriteError(target_, error.message());
    destination_.clear();
}

void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace warpscope
