#pragma once

#include "app/window/dialogs/reference_dialog.h"

namespace warpscope {

class Session;

/// Every figure of the current GPU, with its basis and source.
class GpuCard : public ReferenceDialog {
    Q_OBJECT

public:
    GpuCard(Session& session, QWidget* parent);

private:
    void present();
    void showSource();

    Session& session_;
    QTreeWidget* table_;
    QLabel* source_;
};

} // namespace warpscope
