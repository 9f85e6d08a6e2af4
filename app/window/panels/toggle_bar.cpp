#include "app/window/panels/toggle_bar.h"

#include "app/window/controls/command.h"
#include "app/window/controls/parts.h"
#include "app/window/controls/toggle_control.h"
#include "app/window/host/host.h"
#include "app/window/panels/gpu_search.h"
#include "app/window/session/session.h"
#include "views/theme/qt_text.h"

#include <QFileInfo>
#include <QStylePainter>

namespace warpscope {
namespace {

constexpr int kToggleGap = 14;
constexpr QStringView kFamilySeparator = u"  ·  ";

/// Shows the family in bold, and the board after it. Its items, which the arrow keys step through,
/// are the generations and the GPU in use.
class GpuBox : public QComboBox {
public:
    explicit GpuBox(std::function<void()> openList) : openList_(std::move(openList)) {}

    void showPopup() override { openList_(); }

    QSize minimumSizeHint() const override { return {font().pixelSize() * 6, sizeHint().height()}; }
    QSize sizeHint() const override {
        return {font().pixelSize() * 20, QComboBox::sizeHint().height() + 4};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        const QString separator = kFamilySeparator.toString();
        QRect space = rect().adjusted(12, 0, -24, 0);
        const auto write = [&](const QString& text, QFont::Weight weight, double opacity) {
            painter.setFont(sansFont(font().pixelSize(), weight));
            painter.setOpacity(opacity);
            const QFontMetrics metrics = painter.fontMetrics();
            painter.drawText(space, Qt::AlignVCenter,
                             metrics.elidedText(text, Qt::ElideRight, space.width()));
            space.setLeft(space.left() + metrics.horizontalAdvance(text) + kControlGap);
        };
        write(currentText().section(separator, 0, 0), QFont::DemiBold, 1);
        // Where it is tight, the board's name matters more than its architecture's number.
        const QString board = currentText().section(separator, 1);
        const bool fits =
            QFontMetrics(sansFont(font().pixelSize())).horizontalAdvance(board) <= space.width();
        write(fits ? board : board.section(" · ", 0, 0), QFont::Normal, 0.72);
    }

private:
    std::function<void()> openList_;
};

QString listedName(const Gpu& gpu) {
    return qtText(gpu.family) + kFamilySeparator.toString() + qtText(gpu.name + " · " + gpu.arch);
}

QString reasonAgainst(const Gpu& gpu, const char* setting) {
    return capitalised(qtText(whyUnavailable(gpu, setting).value_or("")));
}

QString splitLabel(const Split& split) {
    return QString("%1 / %2").arg(split.l1Kb).arg(split.sharedKb);
}

int builtInGpuCount() {
    return static_cast<int>(builtInGpus().size());
}

} // namespace

ToggleBar::ToggleBar(Session& session)
    : session_(session), gpus_(new GpuBox([this] { openGpuSearch(); })),
      split_(new ToggleControl(tr("L1 / shared"), tr("L1 split"),
                               tr("How each SM's on-chip memory is split between the L1 cache and "
                                  "shared memory, in KB."))),
      banks_(new ToggleControl(
          tr("Banks"), tr("Bank mode"),
          tr("The width of the words that successive shared-memory banks hold."))),
      dlcm_(new ToggleControl("-dlcm", "dlcm",
                              tr("The compiler's default for global loads: ca keeps them in L1 and "
                                 "L2, and cg in L2 only."))),
      buttons_(new QWidget), presenterButtons_(new QWidget) {
    setProperty("role", "panel");
    nameWidget(*gpus_, tr("GPU"));
    gpus_->setFocusPolicy(Qt::TabFocus);
    for (const auto& gpu : builtInGpus())
        gpus_->addItem(listedName(*gpu), qtText(gpu->arch));
    QToolButton* card = iconButton("info", tr("This GPU's figures and their sources"));

    QHBoxLayout* row = rowIn(this, {kPanelMargin, kControlGap, kPanelMargin, kControlGap}, 0);
    row->addWidget(gpus_);
    row->addSpacing(2);
    row->addWidget(card);
    const std::array toggles{std::pair{split_, "l1"}, std::pair{banks_, "bank-mode"},
                             std::pair{dlcm_, "dlcm"}};
    for (const auto& [control, setting] : toggles) {
        row->addSpacing(kToggleGap);
        row->addWidget(control);
        connect(control, &ToggleControl::chosen, this,
                [this, name = setting](const QString& value) {
                    session_.toggle(name, value.toStdString());
                });
    }
    row->addSpacing(kToggleGap);
    row->addStretch(1);
    row->addWidget(buttons_);
    row->addWidget(presenterButtons_);
    rowIn(buttons_, {}, 6);
    rowIn(presenterButtons_, {}, 2);
    presenterButtons_->hide();
    // The labels of the buttons give way, so they must not hold the window open.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    connect(card, &QToolButton::clicked, this, &ToggleBar::gpuCardWanted);
    connect(gpus_, &QComboBox::activated, this, &ToggleBar::chooseGpu);
    connect(&session, &Session::resultChanged, this, &ToggleBar::present);
}

void ToggleBar::fillMenu(QMenu& menu) {
    const auto stepGpu = [this](int steps) {
        // Any other GPU steps from its own generation.
        int index = gpus_->currentIndex();
        if (index == builtInGpuCount()) {
            const auto newer = std::ranges::find_if(builtInGpus(), [this](const auto& gpu) {
                return gpu->computeCapability > gpuInUse_->computeCapability;
            });
            index = std::clamp(static_cast<int>(newer - builtInGpus().begin()) - 1, 0,
                               builtInGpuCount() - 2);
        }
        chooseGpu((index + steps + builtInGpuCount()) % builtInGpuCount());
    };
    addCommand(menu, tr("&Find GPU…"), {}, [this] { openGpuSearch(); });
    QMenu* models = menu.addMenu(tr("&Model"));
    for (int index = 0; index < builtInGpuCount(); ++index)
        addCommand(*models, gpus_->itemText(index), {}, [this, index] { chooseGpu(index); });
    addCommand(menu, tr("&Newer GPU"), {"Ctrl+]"}, [stepGpu] { stepGpu(1); });
    addCommand(menu, tr("&Older GPU"), {"Ctrl+["}, [stepGpu] { stepGpu(-1); });
    addCommand(menu, tr("Open GPU Fil&e…"), {}, [this] { askForGpuFile(); });
    addCommand(menu, tr("GPU &Card"), {"Ctrl+I"}, [this] { emit gpuCardWanted(); });
    menu.addSeparator();
    addCommand(menu, tr("Switch &L1 Split"), {"Ctrl+L"}, [this] { split_->cycle(); });
    addCommand(menu, tr("Switch &Bank Mode"), {"Ctrl+B"}, [this] { banks_->cycle(); });
    addCommand(menu, tr("Switch -&dlcm"), {"Ctrl+D"}, [this] { dlcm_->cycle(); });
}

void ToggleBar::addButton(QAction* action, bool labelled) {
    if (!labelled) {
        buttons_->layout()->addWidget(buttonForAction(action));
        return;
    }
    QPushButton* button = textButton(action->objectName());
    button->setIcon(action->icon());
    button->setIconSize({16, 16});
    button->setToolTip(action->toolTip());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    buttons_->layout()->addWidget(button);
    labelledButtons_ << button;
}

void ToggleBar::addPresenterButton(QAction* action, const QString& text, bool showsState) {
    QPushButton* button = textButton(text, "link");
    button->setCheckable(showsState);
    if (showsState)
        connect(action, &QAction::toggled, button, &QPushButton::setChecked);
    button->setToolTip(action->toolTip());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    presenterButtons_->layout()->addWidget(button);
}

void ToggleBar::setPresenting(bool presenting) {
    presenterButtons_->setVisible(presenting);
    buttons_->setVisible(!presenting);
    setStyleFlag(*this, "large", presenting);
}

void ToggleBar::useGpuFile(const QString& path) {
    session_.toggle("arch", QFileInfo(path).absoluteFilePath().toStdString());
}

void ToggleBar::resizeEvent(QResizeEvent* /*event*/) {
    fitButtons();
}

void ToggleBar::present() {
    const RunPointer& latest = session_.latestRun();
    const RunPointer& run = latest && latest->machine.gpu ? latest : session_.shownRun();
    if (!run)
        return;
    const Machine& machine = run->machine;
    presentGpu(*run);
    presentSplit(*run);
    banks_->present({{tr("32-bit"), "4"}, {tr("64-bit"), "8"}}, QString::number(machine.bankBytes),
                    reasonAgainst(*machine.gpu, "bank-mode"));
    dlcm_->present({{"ca", "ca"}, {"cg", "cg"}}, nameOf(machine.dlcm),
                   reasonAgainst(*machine.gpu, "dlcm"));
    fitButtons();
}

void ToggleBar::presentGpu(const Run& run) {
    const auto& all = builtInGpus();
    const auto index =
        static_cast<int>(std::find(all.begin(), all.end(), run.machine.gpu) - all.begin());
    gpuInUse_ = run.machine.gpu;
    gpus_->removeItem(builtInGpuCount());
    if (index == builtInGpuCount()) {
        gpus_->insertItem(index, listedName(*run.machine.gpu),
                          qtText(run.preamble.settings.arch.value_or("")));
    }
    gpus_->setCurrentIndex(index);
}

void ToggleBar::presentSplit(const Run& run) {
    const Gpu& gpu = *run.machine.gpu;
    const std::vector<Split> splits = offeredSplits(gpu);
    const bool driverChooses = splits.size() > 1 && gpu.defaultSplit != DefaultSplit::MostShared &&
                               !run.outline.hostSettings.l1Kb;
    QList<ToggleChoice> choices;
    if (driverChooses)
        choices << ToggleChoice{tr("auto"), {}};
    for (const Split& split : splits)
        choices << ToggleChoice{splitLabel(split), QString::number(split.l1Kb)};
    const std::optional<int> l1Kb = run.machine.l1Kb;
    split_->present(choices, l1Kb ? QString::number(*l1Kb) : choices.front().value,
                    reasonAgainst(gpu, "l1"));
}

void ToggleBar::chooseGpu(int index) {
    session_.toggle("arch", gpus_->itemData(index).toString().toStdString());
}

void ToggleBar::openGpuSearch() {
    auto* search = new GpuSearch(gpuInUse_, *gpus_);
    connect(search, &GpuSearch::chosen, this,
            [this](const QString& id) { session_.toggle("arch", id.toStdString()); });
    connect(search, &GpuSearch::fileWanted, this, &ToggleBar::askForGpuFile, Qt::QueuedConnection);
    search->show();
}

void ToggleBar::askForGpuFile() {
    host::askForFile(this, {tr("Open GPU File"), {}, tr("GPU files (*.json)")},
                     [this](const QString& path) { useGpuFile(path); });
}

void ToggleBar::fitButtons() {
    constexpr int kBareButtonWidth = 52;
    constexpr int kOtherWidth = 2 * kPanelMargin + 4 * kToggleGap + 60;
    int wanted = kOtherWidth + kBareButtonWidth * static_cast<int>(labelledButtons_.size());
    for (const QWidget* widget : std::initializer_list<QWidget*>{gpus_, split_, banks_, dlcm_})
        wanted += widget->sizeHint().width();
    for (QPushButton* button : std::as_const(labelledButtons_)) {
        wanted += button->fontMetrics().horizontalAdvance(" " + button->accessibleName());
        button->setText(wanted <= width() ? " " + button->accessibleName() : QString());
    }
}

} // namespace warpscope
