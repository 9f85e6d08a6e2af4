#include "views/widgets/access_table.h"

#include "views/widgets/access_model.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

namespace warpscope {
namespace {

using scenes::AccessColumn;

constexpr double kAccessRowHeight = 32;
constexpr double kAccessCellPadding = 7;

/// Marks the title of the column that it is sorted by, which styles do in the oddest places.
class SortedAccesses : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        QVariant data = QSortFilterProxyModel::headerData(section, orientation, role);
        if (role != Qt::DisplayRole || orientation != Qt::Horizontal || section != sortColumn())
            return data;
        return QString(data.toString() + (sortOrder() == Qt::DescendingOrder ? " ↓" : " ↑"));
    }
};

} // namespace

class AccessTable::CellPainter : public QStyledItemDelegate {
public:
    explicit CellPainter(AccessTable& table) : QStyledItemDelegate(&table), table_(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const SceneState& state = table_.state_;
        const Theme& theme = *state.theme;
        const auto column = static_cast<AccessColumn>(index.column());
        const scenes::AccessRow& row = rowOf(index);
        Canvas canvas(*painter, theme);
        const bool lit = table_.selection_.current().site == row.site ||
                         option.state.testFlag(QStyle::State_Selected);
        canvas.fill(option.rect, lit ? theme.selection : theme.surface);
        canvas.fill(QRectF(option.rect.left(), option.rect.bottom(), option.rect.width(), 1),
                    theme.border);
        const bool current = state.playhead &&
                             state.playhead->step().record.launch == row.site.launch &&
                             state.playhead->step().record.site == row.site.site;
        if (current && column == AccessColumn::Line)
            canvas.fill(
                QRectF(option.rect.left(), option.rect.top() + 5, 3, option.rect.height() - 11),
                theme.accent, 1.5);

        painter->translate(option.rect.topLeft());
        painter->scale(state.textScale, state.textScale);
        painter->setOpacity(state.dimmed ? 0.4 : 1);
        const QRectF cell = QRectF(QPointF(), QSizeF(option.rect.size()) / state.textScale)
                                .adjusted(kAccessCellPadding, 0, -kAccessCellPadding, 0);
        const bool quiet = column == AccessColumn::Line || column == AccessColumn::Kind;
        if (column == AccessColumn::Cost && !state.hideAnswer)
            scenes::paintCost(canvas, cell, row.report->tally.cost());
        else if (infoOf(column).numeric)
            canvas.figures(cell, index.data().toString(), row.style(column),
                           quiet ? theme.muted : theme.text);
        else
            canvas.label(cell, index.data().toString(), row.style(column),
                         quiet ? theme.muted : theme.text);
    }

    QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                   const QModelIndex& index) const override {
        constexpr double kCostWidth = 84;
        const auto column = static_cast<AccessColumn>(index.column());
        const double width = column == AccessColumn::Cost
                                 ? kCostWidth
                                 : widthOf(index.data().toString(), rowOf(index).style(column));
        return (QSizeF(width + 2 * kAccessCellPadding + 3, kAccessRowHeight) *
                table_.state_.textScale)
            .toSize();
    }

private:
    const scenes::AccessRow& rowOf(const QModelIndex& index) const {
        return table_.accesses_->rowAt(table_.sorted_->mapToSource(index).row());
    }

    AccessTable& table_;
};

AccessTable::AccessTable(const SceneState& state, SharedSelection& selection, QWidget* parent)
    : QTableView(parent), state_(state), selection_(selection), accesses_(new AccessModel(this)),
      sorted_(new SortedAccesses(this)) {
    sorted_->setSourceModel(accesses_);
    sorted_->setSortRole(AccessModel::kSortRole);
    setModel(sorted_);
    setItemDelegate(new CellPainter(*this));
    setAccessibleName(titleOf(View::Accesses));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setMouseTracking(true);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(200);
    setSortingEnabled(true);
    sortByColumn(static_cast<int>(AccessColumn::Excess), Qt::DescendingOrder);
    horizontalHeader()->setSortIndicatorShown(false);

    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &AccessTable::fitColumns);
    connect(this, &QTableView::entered, this,
            [this](const QModelIndex& index) { selection_.hover({.site = siteAt(index)}); });
    connect(this, &QTableView::viewportEntered, this, [this] { selection_.hover({}); });
    connect(this, &QTableView::clicked, this,
            [this](const QModelIndex& index) { emit siteChosen(siteAt(index)); });
    connect(&selection_, &SharedSelection::changed, viewport(), qOverload<>(&QWidget::update));
}

SiteRef AccessTable::siteAt(const QModelIndex& index) const {
    return accesses_->rowAt(sorted_->mapToSource(index).row()).site;
}

void AccessTable::refresh() {
    const std::pair look(state_.theme, state_.textScale);
    const bool restyled = std::exchange(look_, look) != look;
    const bool changed =
        accesses_->run() != state_.run || accesses_->hidesAnswer() != state_.hideAnswer;
    if (restyled)
        applyTheme();
    if (changed)
        accesses_->setRun(state_.run, state_.hideAnswer);
    if (restyled || changed)
        fitColumns();
    viewport()->update();
}

void AccessTable::applyTheme() {
    const Theme& theme = *state_.theme;
    verticalHeader()->setDefaultSectionSize(qRound(kAccessRowHeight * state_.textScale));
    setStyleSheet(
        QString("QTableView { background: %1; border: 1px solid %2; border-radius: 10px; padding: "
                "6px; }"
                "QHeaderView { background: %1; border: none; }"
                "QHeaderView, QHeaderView::section { font-size: %4px; font-weight: 600; }"
                "QHeaderView::section { background: %1; color: %3; border: none;"
                " border-bottom: 1px solid %2; padding: 8px 5px; }")
            .arg(theme.surface.name(), theme.border.name(), theme.muted.name())
            .arg(qRound(11 * state_.textScale)));
}

/// The access takes what the other columns leave. The least telling of those go if that is too
/// little.
void AccessTable::fitColumns() {
    constexpr int kAccess = static_cast<int>(AccessColumn::Access);
    std::array<int, scenes::kAccessColumnCount> widths{};
    int room = viewport()->width();
    for (int column = 0; column < scenes::kAccessColumnCount; ++column) {
        setColumnHidden(column, false);
        const double title =
            widthOf(sorted_->headerData(column, Qt::Horizontal).toString(), type::kLabel) +
            2 * kAccessCellPadding + 6;
        widths[column] = std::max(sizeHintForColumn(column), qRound(title * state_.textScale));
        room -= column == kAccess ? 0 : widths[column];
    }
    const int wanted = std::min(widths[kAccess], qRound(170 * state_.textScale));
    for (const AccessColumn spare :
         {AccessColumn::L1Hits, AccessColumn::Used, AccessColumn::Requests, AccessColumn::Kind}) {
        const auto column = static_cast<int>(spare);
        setColumnHidden(column, room < wanted);
        room += room < wanted ? widths[column] : 0;
    }
    widths[kAccess] = std::max(room, wanted);
    for (int column = 0; column < scenes::kAccessColumnCount; ++column)
        setColumnWidth(column, widths[column]);
}

void AccessTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

void AccessTable::leaveEvent(QEvent* event) {
    selection_.hover({});
    QTableView::leaveEvent(event);
}

void AccessTable::keyPressEvent(QKeyEvent* event) {
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) &&
        currentIndex().isValid())
        emit siteChosen(siteAt(currentIndex()));
    else
        QTableView::keyPressEvent(event);
}

} // namespace warpscope
