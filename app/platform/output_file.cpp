#include "app/platform/output_file.h"

#include "app/platform/disk_files.h"
#include "app/platform/input_bytes.h"

#include <QDir>
#include <QSaveFile>
#include <QTemporaryFile>

#include <fstream>

namespace warpscope {
namespace {

constexpr qint64 kCopiedPieceBytes = 1 << 20;

/// Renaming a new file over the old one is safest. But it would part a file from its other names
/// and from its owner, it would replace a pipe or a device, and it needs a folder that may be
/// written and a name that Qt can spell.
bool canBeRenamedOver(const std::filesystem::path& path, const QTemporaryFile& ourOwn) {
    std::error_code ignored;
    const std::string absolute = utf8Of(std::filesystem::absolute(path, ignored));
    if (!QByteArrayView(absolute).isValidUtf8())
        return false;
    const QFileInfo file(QString::fromStdString(absolute));
    if (!file.exists())
        return true;
    const QFileInfo ours(ourOwn);
    return file.isFile() && std::filesystem::hard_link_count(path, ignored) == 1 &&
           (!ours.exists() ||
            (file.ownerId() == ours.ownerId() && file.groupId() == ours.groupId())) &&
           QFileInfo(file.canonicalPath()).isWritable();
}

} // namespace

ReplacesInputError::ReplacesInputError(const std::filesystem::path& path)
    : WriteError(path,
                 "it is one of the files being read, and would be lost. Choose another name") {}

void refuseToReplaceInput(const std::filesystem::path& path) {
    if (isInUse(path))
        throw ReplacesInputError(path);
}

OutputFile::OutputFile(std::filesystem::path target, Purpose purpose)
    : target_(std::move(target)), purpose_(purpose) {
    std::error_code ignored;
    if (std::filesystem::is_directory(target_, ignored) || !target_.has_filename())
        throw WriteError(target_, "it is a folder");
    if (purpose_ == Purpose::Output)
        refuseToReplaceInput(target_);

    auto temporary = std::make_unique<QTemporaryFile>(QDir::temp().filePath("warpscope-XXXXXX"));
    const bool opened = temporary->open();
    if (canBeRenamedOver(target_, *temporary)) {
        draft_ = std::make_unique<QSaveFile>(QString::fromStdString(utf8Of(target_)));
        check(draft_->open(QIODevice::WriteOnly));
    } else {
        draft_ = std::move(temporary);
        check(opened);
    }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
    check(draft_->write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
}

void OutputFile::commit() {
    // The run that made the output may have read further files since it was opened.
    if (purpose_ == Purpose::Output)
        refuseToReplaceInput(target_);
    check(draft_->flush());
    if (auto* beside = qobject_cast<QSaveFile*>(draft_.get()))
        check(beside->commit());
    else
        copyIntoTarget();
}

void OutputFile::check(bool succeeded) const {
    if (!succeeded)
        throw WriteError(target_, draft_->errorString().toStdString());
}

/// What lies beyond the old end is written first. A full disk then shows while the old bytes are
/// still whole.
void OutputFile::copyIntoTarget() {
    std::error_code notRegular;
    const std::uintmax_t oldSize = std::filesystem::file_size(target_, notRegular);
    const qint64 overlap = notRegular ? 0 : std::min(static_cast<qint64>(oldSize), draft_->size());
    std::ofstream file(target_, std::ios::binary | (notRegular ? std::ios::out : std::ios::in));
    const auto copy = [&](qint64 from, qint64 to) {
        if (!notRegular)
            file.seekp(from);
        check(draft_->seek(from));
        for (qint64 at = from; at < to && file; at += kCopiedPieceBytes) {
            const QByteArray piece = draft_->read(std::min(kCopiedPieceBytes, to - at));
            file.write(piece.constData(), piece.size());
        }
        return file.flush().good();
    };
    const bool copied = copy(overlap, draft_->size()) && copy(0, overlap);
    const std::string cause = lastSystemError();
    file.close();
    std::error_code ignored;
    if (!notRegular)
        std::filesystem::resize_file(target_, copied ? draft_->size() : oldSize, ignored);
    if (!copied)
        throw WriteError(target_, cause);
}

void writeOutputFile(const std::filesystem::path& path, std::string_view bytes,
                     OutputFile::Purpose purpose) {
    OutputFile file(path, purpose);
    file.write(bytes);
    file.commit();
}

} // namespace warpscope
