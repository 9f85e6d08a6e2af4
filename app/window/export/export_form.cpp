#include "app/window/export/export_form.h"

#include "app/window/controls/parts.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QSpinBox>

#include <algorithm>

namespace warpscope {
namespace {

using FormItems = QList<QPair<QString, QVariant>>;

template <typename Enum>
QPair<QString, QVariant> formItem(const QString& label, Enum value) {
    return {label, static_cast<int>(value)};
}

template <typename Enum>
Enum chosenIn(const QComboBox* box) {
    return static_cast<Enum>(box->currentData().toInt());
}

FormItems formatsOfKind(ExportKind kind) {
    if (kind == ExportKind::Animation)
        return {formItem("GIF, looping", ExportFormat::Gif),
                formItem("MP4 video", ExportFormat::Mp4),
                formItem("WebM video", ExportFormat::Webm),
                formItem("PDF, a page per stage", ExportFormat::PdfPages),
                formItem("Numbered PNG frames", ExportFormat::PngFrames)};
    if (kind == ExportKind::WebPage)
        return {formItem("HTML", ExportFormat::Html)};
    return {formItem("SVG", ExportFormat::Svg), formItem("PDF", ExportFormat::Pdf),
            formItem("PNG", ExportFormat::Png)};
}

FormItems factorItems(std::initializer_list<double> factors) {
    FormItems items;
    for (const double factor : factors)
        items.append({QString::number(factor) + "×", factor});
    return items;
}

void listIn(QComboBox* box, const FormItems& items) {
    const QSignalBlocker quiet(box);
    box->clear();
    for (const auto& [label, value] : items)
        box->addItem(label, value);
}

/// Steps count from 1 for people, as far as a spin box reaches.
int stepNumberOf(RequestIndex index) {
    return static_cast<int>(std::min<RequestIndex>(index + 1, std::numeric_limits<int>::max()));
}

} // namespace

ExportForm::ExportForm(const ExportSubject& subject)
    : subject_(subject), picture_(subject.firstPicture), rows_(new QFormLayout(this)),
      item_(addChoice("Show")), format_(addChoice("Format")) {
    setFocusProxy(item_);
    rows_->setContentsMargins({});
    rows_->setHorizontalSpacing(12);
    rows_->setVerticalSpacing(kControlGap);
    addStepRows();
    addSizeRows();
    theme_ = addChoice("Colours",
                       {formItem("Light", ThemeKind::Light), formItem("Dark", ThemeKind::Dark),
                        formItem("Greyscale", ThemeKind::Greyscale)});
    style_ = addChoice("Style", {{"As in the window", false}, {"For a paper", true}});
    addSwitches();
    theme_->setCurrentIndex(subject.dark ? 1 : 0);
    for (QComboBox* box : findChildren<QComboBox*>())
        connect(box, &QComboBox::currentIndexChanged, this, &ExportForm::refresh);
    for (QSpinBox* box : findChildren<QSpinBox*>())
        connect(box, &QSpinBox::valueChanged, this, &ExportForm::refresh);
    for (QCheckBox* box : findChildren<QCheckBox*>())
        connect(box, &QCheckBox::toggled, this, &ExportForm::refresh);
}

QComboBox* ExportForm::addChoice(const QString& name, const FormItems& items) {
    QComboBox* box = choiceBox(name);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    listIn(box, items);
    rows_->addRow(plainLabel(name, "muted"), box);
    return box;
}

QSpinBox* ExportForm::numberBox(const QString& name, int least, int most, int value) {
    auto* box = new QSpinBox(this);
    nameWidget(*box, name);
    box->setRange(least, most);
    box->setValue(value);
    box->setKeyboardTracking(false);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return box;
}

QWidget* ExportForm::addPair(const QString& name, QSpinBox* first, const QString& word,
                             QSpinBox* second) {
    auto* pair = new QWidget;
    QHBoxLayout* row = rowIn(pair);
    row->addWidget(first, 1);
    row->addWidget(plainLabel(word, "muted"));
    row->addWidget(second, 1);
    rows_->addRow(plainLabel(name, "muted"), pair);
    return pair;
}

QCheckBox* ExportForm::addSwitch(const QString& label, const QString& name, const QString& help,
                                 bool on) {
    auto* box = new QCheckBox(name);
    nameWidget(*box, name);
    box->setToolTip(help);
    box->setChecked(on);
    rows_->addRow(plainLabel(label, "muted"), box);
    return box;
}

void ExportForm::addStepRows() {
    const int least = stepNumberOf(subject_.recorded.first);
    const int most = stepNumberOf(subject_.recorded.last);
    firstStep_ = numberBox("First request", least, most, stepNumberOf(subject_.position));
    lastStep_ = numberBox("Last request", least, most, firstStep_->value());
    steps_ = addPair("Request", firstStep_, "to", lastStep_);
    connect(firstStep_, &QSpinBox::valueChanged, lastStep_,
            [this](int first) { lastStep_->setValue(std::max(first, lastStep_->value())); });
    connect(lastStep_, &QSpinBox::valueChanged, firstStep_,
            [this](int last) { firstStep_->setValue(std::min(last, firstStep_->value())); });
    speed_ = addChoice("Speed", factorItems({0.5, 1, 1.5, 2, 4}));
    speed_->setCurrentIndex(1);
}

void ExportForm::addSizeRows() {
    preset_ = addChoice("Size", {formItem("Cropped to content", SizePreset::Content),
                                 formItem("Slide, 16:9", SizePreset::Slide),
                                 formItem("Paper column", SizePreset::Column),
                                 formItem("Custom", SizePreset::Custom)});
    width_ = numberBox("Width", kMinExportSide, kMaxExportSide, 1920);
    height_ = numberBox("Height", kMinExportSide, kMaxExportSide, 1080);
    pixels_ = addPair("Pixels", width_, "×", height_);
    scale_ = addChoice("Scale", FormItems{{"To suit the size", {}}} +
                                    factorItems({0.5, 1, 1.5, 2, 3, 4, 6, 8}));
}

void ExportForm::addSwitches() {
    transparent_ =
        addSwitch({}, "Transparent background", "The cards keep their own colour", false);
    caption_ = addSwitch("Include", "Caption", "The explanation, or a worksheet's question", true);
    legend_ = addSwitch({}, "Legend", "What the colours and patterns mean", true);
    sourceLine_ = addSwitch({}, "Source line", "The access as it is written", true);
    counters_ = addSwitch({}, "Counters", "The cost and the traffic, in figures", true);
    everyStage_ = addSwitch({}, "Every stage", "Without it, each request shows only its end", true);
    scenario_ = addSwitch({}, "Scenario, to reopen",
                          "The file carries your code and settings, and opening it restores them. "
                          "A worksheet's blank figure never does.",
                          true);
}

bool ExportForm::suits(const PictureExport& picture, ExportKind kind) const {
    return kind == ExportKind::Diagram || picture.stepped;
}

bool ExportForm::offers(ExportKind kind) const {
    if (kind == ExportKind::Data)
        return !subject_.data.empty();
    return std::any_of(subject_.pictures.begin(), subject_.pictures.end(),
                       [&](const PictureExport& picture) { return suits(picture, kind); });
}

void ExportForm::setKind(ExportKind kind) {
    kind_ = kind;
    {
        const QSignalBlocker quiet(this);
        listItems();
        listFormats();
        // The kinds that move start as a slide, unless another size was chosen.
        if (chosenIn<SizePreset>(preset_) <= SizePreset::Slide)
            preset_->setCurrentIndex(kind == ExportKind::Animation ? 1 : 0);
        lastStep_->setValue(firstStep_->value() + (kind == ExportKind::WebPage     ? 7
                                                   : kind == ExportKind::Animation ? 1
                                                                                   : 0));
    }
    refresh();
}

void ExportForm::listItems() {
    FormItems items;
    if (kind_ == ExportKind::Data) {
        for (const DataExport& table : subject_.data)
            items.append(formItem(table.label, items.size()));
    }
    for (std::size_t index = 0; index < subject_.pictures.size(); ++index) {
        if (kind_ != ExportKind::Data && suits(subject_.pictures[index], kind_))
            items.append(formItem(subject_.pictures[index].label, index));
    }
    listIn(item_, items);
    const QSignalBlocker quiet(item_);
    if (kind_ != ExportKind::Data)
        item_->setCurrentIndex(std::max(0, item_->findData(static_cast<int>(picture_))));
}

void ExportForm::listFormats() {
    const QVariant before = format_->currentData();
    listIn(format_, formatsOfKind(kind_));
    const QSignalBlocker quiet(format_);
    format_->setCurrentIndex(std::max(0, format_->findData(before)));
}

void ExportForm::refresh() {
    const bool picture = kind_ != ExportKind::Data;
    if (picture)
        picture_ = chosenIn<std::size_t>(item_);
    const auto format = chosenIn<ExportFormat>(format_);
    const bool sized = picture && format != ExportFormat::Html;
    const bool ranged =
        isSequence(format) || (kind_ == ExportKind::Worksheet && format == ExportFormat::Pdf);

    const std::pair<QWidget*, bool> rows[] = {
        {format_, sized},
        {steps_, picture && subject_.pictures[picture_].stepped},
        {speed_, kind_ == ExportKind::Animation && isRaster(format)},
        {preset_, sized},
        {pixels_, sized && chosenIn<SizePreset>(preset_) == SizePreset::Custom},
        {scale_, sized && isRaster(format)},
        {theme_, picture},
        {style_, picture && !isSequence(format)},
        {transparent_, picture && canBeTransparent(format)},
        {caption_, picture},
        {legend_, picture},
        {sourceLine_, picture},
        {counters_, picture},
        {everyStage_, kind_ == ExportKind::Animation},
        {scenario_, picture && canCarryScenario(format)}};
    for (const auto& [field, shown] : rows)
        rows_->setRowVisible(field, shown);
    lastStep_->setVisible(ranged);
    steps_->findChild<QLabel*>()->setVisible(ranged);
    emit changed();
}

ExportChoice ExportForm::choice() const {
    const auto indexIn = [](const QSpinBox* box) {
        return static_cast<RequestIndex>(box->value() - 1);
    };
    const RequestRange range{indexIn(firstStep_),
                             indexIn(lastStep_->isHidden() ? firstStep_ : lastStep_)};
    return {kind_, chosenIn<std::size_t>(item_), range, options(range)};
}

ExportOptions ExportForm::options(const RequestRange& range) const {
    auto format = chosenIn<ExportFormat>(format_);
    if (format == ExportFormat::Pdf && range.count() > 1)
        format = ExportFormat::PdfPages;
    const QVariant scale = scale_->currentData();
    return {.format = format,
            .preset =
                format == ExportFormat::Html ? SizePreset::Slide : chosenIn<SizePreset>(preset_),
            .size = {width_->value(), height_->value()},
            .scale = scale.isValid() ? std::optional(scale.toDouble()) : std::nullopt,
            .theme = chosenIn<ThemeKind>(theme_),
            .transparent = transparent_->isChecked() && canBeTransparent(format),
            .paper = style_->currentData().toBool() && !isSequence(format),
            .caption = caption_->isChecked(),
            .legend = legend_->isChecked(),
            .sourceLine = sourceLine_->isChecked(),
            .counters = counters_->isChecked(),
            .scenario = scenario_->isChecked(),
            .everyStage = kind_ == ExportKind::WebPage ||
                          (kind_ == ExportKind::Animation && everyStage_->isChecked()),
            .speed = kind_ == ExportKind::Animation ? speed_->currentData().toDouble() : 1};
}

} // namespace warpscope
