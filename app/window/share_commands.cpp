#include "app/window/share_commands.h"

#include "app/platform/scenario_link.h"
#include "app/window/controls/command.h"
#include "app/window/controls/notice_bar.h"
#include "app/window/host/host.h"
#include "app/window/session/session.h"
#include "model/scenario/directive_edits.h"
#include "views/theme/qt_text.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QInputDialog>
#include <QSettings>
#include <QUrl>

namespace warpscope {
namespace {

constexpr const char* kSiteKey = "share/site";

/// The text as it stands, with the files that its last run has read.
EmbeddedScenario scenarioToLink(const Session& session) {
    const Scenario scenario = session.scenario();
    const RunPointer& run = session.latestRun() ? session.latestRun() : session.shownRun();
    EmbeddedScenario linked{withOverrides(scenario.text, scenario.overrides),
                            QFileInfo(qtText(scenario.name)).fileName().toStdString(),
                            nameOf(session.view())};
    if (run && run->scenario.filesRead)
        linked.files = filesToCarry(run->scenario);
    if (const std::vector<std::string> missing = linked.files.leftOut(); !missing.empty())
        throw InputError(missing.front() + " is too large to travel in a link");
    return linked;
}

QString frameAround(const QString& link, const QString& title) {
    return QString(R"(<iframe src="%1&amp;embed" title="%2" width="960" height="640" )"
                   R"(loading="lazy" style="border: 0; max-width: 100%"></iframe>)")
        .arg(link.toHtmlEscaped(), title.toHtmlEscaped());
}

} // namespace

ShareCommands::ShareCommands(Session& session, QSettings& settings, NoticeBar& notice,
                             QWidget* window)
    : session_(session), settings_(settings), notice_(notice), window_(window) {
    connect(&job_, &BackgroundJob::failed, this, [this](const QString& message) {
        notice_.say(tr("No page was written: %1.").arg(message));
    });
}

void ShareCommands::fillMenu(QMenu& menu) {
    addCommand(menu, tr("Copy &Link"), {"Ctrl+Shift+L"}, [this] { copy(Form::Link); });
    addCommand(menu, tr("Copy Frame for a Course Pa&ge"), {}, [this] { copy(Form::Frame); });
    if (host::kIsBrowser)
        return;
    addCommand(menu, tr("Open Copied Lin&k"), {},
               [this] { emit linkPasted(QGuiApplication::clipboard()->text()); });
    addCommand(menu, tr("Export a Li&ve Page…"), {}, [this] { exportLivePage(); });
}

QString ShareCommands::site() const {
    const QString chosen = settings_.value(kSiteKey).toString();
    return chosen.isEmpty() ? host::siteAddress() : chosen;
}

void ShareCommands::askForSite(const std::function<void()>& then) {
    auto* dialog = new QInputDialog(window_);
    dialog->setWindowTitle(tr("Copy Link"));
    dialog->setLabelText(tr("A link opens the browser version of warpscope. At which address does "
                            "your course or team keep it?"));
    dialog->setTextValue(site());
    connect(dialog, &QInputDialog::textValueSelected, this, [this, then](const QString& typed) {
        const QString text = typed.trimmed();
        const QUrl address(text.contains("://") ? text : "https://" + text, QUrl::StrictMode);
        if (!address.isValid() || address.host().isEmpty() ||
            !address.scheme().startsWith("http")) {
            notice_.say(tr("No link was copied: “%1” is not a web address.").arg(text));
            return;
        }
        settings_.setValue(kSiteKey, address.toString(QUrl::RemoveFragment | QUrl::FullyEncoded));
        then();
    });
    host::showModal(dialog);
}

void ShareCommands::copy(Form form) {
    const auto chooseSite = [this, form] { askForSite([this, form] { copy(form); }); };
    if (site().isEmpty()) {
        chooseSite();
        return;
    }
    try {
        const QString link = qtText(linkTo(site().toStdString(), scenarioToLink(session_)));
        QGuiApplication::clipboard()->setText(
            form == Form::Link ? link : frameAround(link, session_.document().name()));
        notice_.say(
            (form == Form::Link
                 ? tr("Copied a link to %1. It holds the code itself, and nothing is uploaded.")
                 : tr("Copied HTML that shows the picture and its sliders from %1."))
                .arg(site()),
            tr("Use another address"), chooseSite);
    } catch (const InputError& error) {
        notice_.say(tr("No link was copied: %1.").arg(qtText(error.what())));
    }
}

void ShareCommands::exportLivePage() {
    const QString name = QFileInfo(session_.document().name()).completeBaseName() + "-live.html";
    host::askWhereToExport(
        window_, {tr("Export a Live Page"), {}, tr("Web pages (*.html)"), name},
        [this](const QString& path) {
            job_.start(LivePageTask{session_.scenario(), session_.view(), stdPath(path)},
                       [this, path](const WrittenFiles& /*files*/) {
                           notice_.say(tr("Wrote %1. It is the whole program, and works offline.")
                                           .arg(QFileInfo(path).fileName()));
                       });
        });
}

} // namespace warpscope
