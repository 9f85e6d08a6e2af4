#include "app/window/host/host.h"

#include <QFileDialog>

namespace warpscope::host {

void showModal(QDialog* dialog, const std::function<void(int result)>& then) {
    const int result = std::unique_ptr<QDialog>(dialog)->exec();
    if (then)
        then(result);
}

void askForFile(QWidget* parent, const FileQuestion& question, const TakePath& then) {
    const QString path =
        QFileDialog::getOpenFileName(parent, question.title, question.folder, question.filters);
    if (!path.isEmpty())
        then(path);
}

void askForFolder(QWidget* parent, const FileQuestion& question, const TakePath& then) {
    const QString path = QFileDialog::getExistingDirectory(parent, question.title, question.folder);
    if (!path.isEmpty())
        then(path);
}

void askWhereToSave(QWidget* parent, const FileQuestion& question, const TakePath& then) {
    QFileDialog dialog(parent, question.title, question.folder, question.filters);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(question.name).suffix());
    dialog.selectFile(question.name);
    if (dialog.exec() == QDialog::Accepted)
        then(dialog.selectedFiles().constFirst());
}

void askWhereToExport(QWidget* parent, const FileQuestion& question, const TakePath& then) {
    askWhereToSave(parent, question, then);
}

void handOver(const std::vector<std::filesystem::path>& /*files*/) {}

QString siteAddress() {
    return qEnvironmentVariable("WARPSCOPE_SITE", WARPSCOPE_SITE);
}

} // namespace warpscope::host
