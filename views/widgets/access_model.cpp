#include "views/widgets/access_model.h"

#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

QVariant alignmentOf(scenes::AccessColumn column) {
    return QVariant::fromValue(Qt::AlignVCenter |
                               (infoOf(column).numeric ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace

void AccessModel::setRun(std::shared_ptr<const Run> run, bool hideAnswer) {
    beginResetModel();
    run_ = std::move(run);
    hideAnswer_ = hideAnswer;
    rows_ = run_ ? scenes::accessRowsOf(*run_, !hideAnswer) : std::vector<scenes::AccessRow>();
    endResetModel();
}

int AccessModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int AccessModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : scenes::kAccessColumnCount;
}

QVariant AccessModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const auto column = static_cast<scenes::AccessColumn>(index.column());
    const scenes::AccessRow& row = rows_[index.row()];
    const bool hidden = hideAnswer_ && infoOf(column).answer;
    switch (role) {
    case Qt::DisplayRole:
        return hidden ? "?" : row.text(column);
    case kSortRole:
        return hidden ? QVariant(0.0) : row.sortKey(column);
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::ToolTipRole:
        return QString(
                   "<div style='white-space:pre'>%1\n%2\nClick to go to its first request.</div>")
            .arg(row.text(scenes::AccessColumn::Access).toHtmlEscaped(),
                 qtText(run_->report.launches[row.site.launch].kernel).left(80).toHtmlEscaped());
    default:
        return {};
    }
}

QVariant AccessModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= scenes::kAccessColumnCount)
        return {};
    const auto column = static_cast<scenes::AccessColumn>(section);
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(column);
    if (role == Qt::ToolTipRole)
        return infoOf(column).meaning;
    return role == Qt::DisplayRole ? infoOf(column).title : QVariant();
}

} // namespace warpscope
