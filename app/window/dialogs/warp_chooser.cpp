#include "app/window/dialogs/warp_chooser.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "views/theme/qt_text.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>

namespace warpscope {
namespace {

QSpinBox* placeBox(const QString& name) {
    auto* box = new QSpinBox;
    nameWidget(*box, name);
    box->setMinimum(MadeAt::kAnywhere);
    box->setSpecialValueText(QObject::tr("any"));
    return box;
}

int lastOf(std::uint64_t count) {
    return static_cast<int>(std::min<std::uint64_t>(count - 1, std::numeric_limits<int>::max()));
}

} // namespace

WarpChooser::WarpChooser(Session& session, QWidget* parent)
    : QDialog(parent), session_(session), launch_(choiceBox(tr("Launch"))), sm_(placeBox(tr("SM"))),
      block_(placeBox(tr("Block number"))), warp_(placeBox(tr("Warp"))),
      coordinates_(plainLabel({}, "muted")) {
    setWindowTitle(tr("Go to Warp"));
    const Run& run = *session.shownRun();
    const RecordedRequest& here = session.playback().step()->record;
    for (const LaunchReport& launch : run.report.launches) {
        shapes_.push_back(launch.shape);
        launch_->addItem(QString("%1. %2").arg(shapes_.size()).arg(qtText(launch.kernel).left(48)));
    }
    launch_->setCurrentIndex(static_cast<int>(here.launch));
    sm_->setMaximum(run.machine.gpu->smCount - 1);
    fitRanges();
    sm_->setValue(MadeAt::kAnywhere);
    block_->setValue(lastOf(here.issuer.block + 1));
    warp_->setValue(here.issuer.warp);
    fitRanges();

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(this);
    form->setContentsMargins(kPanelMargin, kPanelMargin, kPanelMargin, kPanelMargin);
    form->setSpacing(kControlGap);
    form->addRow(tr("&Launch"), launch_);
    form->addRow(tr("&SM"), sm_);
    form->addRow(tr("&Block"), block_);
    form->addRow(tr("&Warp"), warp_);
    form->addRow(coordinates_);
    form->addRow(buttons);
    setMinimumWidth(340);

    connect(launch_, &QComboBox::activated, this, &WarpChooser::fitRanges);
    // A block runs on one SM, so choosing either leaves the other open.
    for (const auto& [chosen, other] : {std::pair{sm_, block_}, std::pair{block_, sm_}}) {
        connect(chosen, &QSpinBox::valueChanged, this, [this, open = other](int place) {
            if (place != MadeAt::kAnywhere)
                open->setValue(MadeAt::kAnywhere);
            fitRanges();
        });
    }
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this, &WarpChooser::goThere);
}

void WarpChooser::fitRanges() {
    const LaunchShape& shape = shapes_[launch_->currentIndex()];
    block_->setMaximum(lastOf(shape.grid.count()));
    warp_->setMaximum(shape.warpsPerBlock() - 1);
    const Dim3 at = shape.grid.coordinatesOf(std::max(block_->value(), 0));
    coordinates_->setText(block_->value() == MadeAt::kAnywhere
                              ? tr("The first block that fits.")
                              : tr("blockIdx is (%1, %2, %3).").arg(at.x).arg(at.y).arg(at.z));
}

void WarpChooser::goThere() {
    const MadeAt chosen{launch_->currentIndex(), sm_->value(), block_->value(), warp_->value()};
    const bool sampled = session_.shownRun() && session_.shownRun()->report.sampled();
    session_.goToNext(
        chosen, 0,
        sampled ? tr("That warp is not in the sample. Run ▸ Run Exactly simulates every block.")
                : tr("No such warp makes a request in this launch."));
}

} // namespace warpscope
