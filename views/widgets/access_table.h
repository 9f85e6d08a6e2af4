#pragma once

#include "views/widgets/scene_surface.h"

#include <QTableView>

class QSortFilterProxyModel;

namespace warpscope {

class AccessModel;

/// The Accesses view on screen: sortable, and worst first to begin with.
class AccessTable : public QTableView {
    Q_OBJECT

public:
    AccessTable(const SceneState& state, SharedSelection& selection, QWidget* parent);

    /// Shows the state.
    void refresh();

signals:
    void siteChosen(warpscope::SiteRef site);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class CellPainter;

    SiteRef siteAt(const QModelIndex& index) const;
    void applyTheme();
    void fitColumns();

    const SceneState& state_;
    SharedSelection& selection_;
    AccessModel* accesses_;
    QSortFilterProxyModel* sorted_;
    std::pair<const Theme*, double> look_{nullptr, 0};
};

} // namespace warpscope
