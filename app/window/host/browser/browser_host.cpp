#include "app/window/host/browser/page.h"
#include "app/window/host/host.h"
#include "views/theme/qt_text.h"

#include <QDir>
#include <QInputDialog>
#include <QPointer>
#include <QtCore/private/qzipwriter_p.h>

namespace warpscope::host {
namespace {

/// What is written here is downloaded and then removed. A worker's own is copied to the page's.
constexpr const char* kOutbox = "/outbox/";

void pick(const char* method, QWidget* parent, const TakePath& then) {
    page().call<void>(method,
                      Callback{[asker = QPointer(parent), then](const emscripten::val& path) {
                          if (asker)
                              then(QString::fromEcmaString(path));
                      }});
}

/// A browser asks before a second download, or drops it.
QString zipOf(const std::vector<std::filesystem::path>& files) {
    const QString path = kOutbox + qtPath(files.front().stem()) + ".zip";
    QZipWriter zip(path);
    for (const std::filesystem::path& each : files) {
        QFile file(qtPath(each));
        zip.addFile(qtPath(each.lexically_relative(files.front().parent_path())), &file);
    }
    return path;
}

} // namespace

void showModal(QDialog* dialog, const std::function<void(int result)>& then) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    if (then)
        QObject::connect(dialog, &QDialog::finished, dialog->parent(), then, Qt::QueuedConnection);
    dialog->setModal(true);
    dialog->show();
}

void askForFile(QWidget* parent, const FileQuestion& /*question*/, const TakePath& then) {
    pick("pickFiles", parent, then);
}

void askForFolder(QWidget* parent, const FileQuestion& /*question*/, const TakePath& then) {
    pick("pickFolder", parent, then);
}

void askWhereToSave(QWidget* parent, const FileQuestion& question, const TakePath& then) {
    const QFileInfo offered(question.name);
    auto* dialog = new QInputDialog(parent);
    dialog->setWindowTitle(question.title);
    dialog->setLabelText(QObject::tr("Download it under this name:"));
    dialog->setTextValue(offered.fileName());
    QObject::connect(
        dialog, &QInputDialog::textValueSelected, parent,
        [=](const QString& typed) {
            QString name = QFileInfo(typed.trimmed()).fileName();
            if (name.isEmpty())
                name = offered.fileName();
            if (!name.contains('.'))
                name += '.' + offered.suffix();
            // Beside its headers, if it was opened with any.
            const QDir folder(
                offered.isAbsolute()
                    ? offered.path()
                    : QString::fromEcmaString(page().call<emscripten::val>("newFolder")));
            then(folder.filePath(name));
        },
        Qt::QueuedConnection);
    showModal(dialog);
}

void askWhereToExport(QWidget* /*parent*/, const FileQuestion& question, const TakePath& then) {
    then(kOutbox + question.name);
}

void handOver(const std::vector<std::filesystem::path>& files) {
    for (const std::filesystem::path& file : files)
        page().call<void>("keepFile", file.string());
    page().call<void>("download",
                      files.size() == 1 ? files.front().string() : zipOf(files).toStdString());
}

QString siteAddress() {
    return QString::fromEcmaString(page()["siteAddress"]);
}

EMSCRIPTEN_BINDINGS(callback) {
    emscripten::class_<Callback>("Callback").function("call", &Callback::call);
}

} // namespace warpscope::host
