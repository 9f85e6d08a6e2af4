#include "app/platform/temporary_file.h"

#include <QTemporaryDir>

namespace warpscope {
namespace {

class PrivateFile final : public TemporaryFile {
public:
    explicit PrivateFile(const std::string& name) {
        if (!folder_.isValid())
            throw WriteError("a temporary file", folder_.errorString().toStdString());
        file_.setFileName(folder_.filePath(QString::fromStdString(name)));
        check(file_.open(QIODevice::ReadWrite | QIODevice::Unbuffered));
    }

    std::filesystem::path path() const override { return file_.filesystemFileName(); }

    void writeAt(std::uint64_t offset, std::string_view bytes) override {
        check(file_.seek(static_cast<qint64>(offset)) &&
              file_.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
    }

    void readAt(std::uint64_t offset, std::span<char> bytes) override {
        check(file_.seek(static_cast<qint64>(offset)) &&
              file_.read(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
    }

private:
    void check(bool succeeded) const {
        if (!succeeded)
            throw WriteError(file_.filesystemFileName(), file_.errorString().toStdString());
    }

    QTemporaryDir folder_{QDir::temp().filePath("warpscope-XXXXXX")};
    QFile file_;
};

} // namespace

std::unique_ptr<TemporaryFile> makeTemporaryFile(const std::string& name) {
    return std::make_unique<PrivateFile>(name);
}

} // namespace warpscope
