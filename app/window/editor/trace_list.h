#pragma once

#include "model/simulation/simulate.h"
#include "views/scenes/selection.h"
#include "views/theme/theme.h"

#include <QTreeWidget>

namespace warpscope {

/// A trace's launches and their memory instructions, in the editor's place.
class TraceList : public QTreeWidget {
    Q_OBJECT

public:
    TraceList();

    /// May be null.
    void present(std::shared_ptr<const Run> run, const Theme& theme, bool hideCosts);
    void setCurrentSite(SiteRef site);

signals:
    void accessClicked(const std::vector<warpscope::SiteRef>& sites);

private:
    void listInstructions(QTreeWidgetItem* launchItem);
    void choose(QTreeWidgetItem* item);

    std::shared_ptr<const Run> run_;
    const Theme* theme_ = nullptr;
};

} // namespace warpscope
