#pragma once

#include "app/window/session/background_job.h"

class QMenu;
class QSettings;

namespace warpscope {

class NoticeBar;
class Session;

/// The File menu's ways to hand a scenario to someone who has only a browser.
class ShareCommands : public QObject {
    Q_OBJECT

public:
    ShareCommands(Session& session, QSettings& settings, NoticeBar& notice, QWidget* window);

    void fillMenu(QMenu& menu);

signals:
    void linkPasted(const QString& link);

private:
    enum class Form { Link, Frame };

    QString site() const;
    void askForSite(const std::function<void()>& then);
    void copy(Form form);
    void exportLivePage();

    Session& session_;
    QSettings& settings_;
    NoticeBar& notice_;
    QWidget* window_;
    BackgroundJob job_;
};

} // namespace warpscope
