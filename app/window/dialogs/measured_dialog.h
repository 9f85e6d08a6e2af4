#pragma once

#include "app/window/dialogs/reference_dialog.h"
#include "model/base/files.h"

namespace warpscope {

class Session;
struct ProfiledLaunch;

/// A profiler's figures beside ours. It follows the run, so a toggle's effect shows at once.
class MeasuredDialog : public ReferenceDialog {
    Q_OBJECT

public:
    MeasuredDialog(Session& session, QString path, QWidget* parent);

private:
    void present();
    void listLaunch(const ProfiledLaunch& launch);

    Session& session_;
    QString path_;
    InputFile file_;
    QTreeWidget* table_;
};

} // namespace warpscope
