#pragma once

#include "views/scenes/access_rows.h"

#include <QAbstractTableModel>

namespace warpscope {

/// A row for each access that ran. Its columns are scenes::AccessColumn.
class AccessModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The figure or text to sort a cell by.
    static constexpr int kSortRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// May be null. Rows come worst first, or in source order while the answers are hidden.
    void setRun(std::shared_ptr<const Run> run, bool hideAnswer);
    const std::shared_ptr<const Run>& run() const { return run_; }
    bool hidesAnswer() const { return hideAnswer_; }
    const scenes::AccessRow& rowAt(int row) const { return rows_[row]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const Run> run_;
    bool hideAnswer_ = false;
    std::vector<scenes::AccessRow> rows_;
};

} // namespace warpscope
