#include "app/window/editor/trace_list.h"

#include "app/window/controls/parts.h"
#include "app/window/session/counter_figures.h"
#include "model/base/wording.h"
#include "views/theme/qt_text.h"

#include <QHeaderView>

namespace warpscope {
namespace {

enum TraceColumn { InstructionColumn, RequestsColumn, CostColumn };

QTreeWidgetItem* traceItem(const std::string& text, const Tally& tally, const Theme& theme) {
    auto* item = new QTreeWidgetItem(
        {qtText(text), compactCount(tally.demand.requests), qtText(formatFactor(tally.cost()))});
    item->setToolTip(InstructionColumn, "<p>" + escapedText(text) + "</p>");
    item->setTextAlignment(RequestsColumn, Qt::AlignRight | Qt::AlignVCenter);
    item->setTextAlignment(CostColumn, Qt::AlignRight | Qt::AlignVCenter);
    item->setForeground(RequestsColumn, theme.muted);
    item->setForeground(CostColumn, theme.costColour(tally.cost()));
    item->setFont(CostColumn, sansFont(12, QFont::DemiBold));
    return item;
}

} // namespace

TraceList::TraceList() {
    nameWidget(*this, tr("Launches and instructions"));
    setHeaderLabels({tr("Instruction"), tr("Requests"), tr("Cost")});
    setUniformRowHeights(true);
    setIndentation(16);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(InstructionColumn, QHeaderView::Stretch);
    connect(this, &QTreeWidget::itemExpanded, this, &TraceList::listInstructions);
    connect(this, &QTreeWidget::itemClicked, this, &TraceList::choose);
    connect(this, &QTreeWidget::itemActivated, this, &TraceList::choose);
}

void TraceList::present(std::shared_ptr<const Run> run, const Theme& theme, bool hideCosts) {
    setColumnHidden(CostColumn, hideCosts);
    if (run == run_ && &theme == theme_)
        return;
    run_ = std::move(run);
    theme_ = &theme;
    clear();
    if (!run_)
        return;
    QList<QTreeWidgetItem*> items;
    for (const LaunchReport& launch : run_->report.launches) {
        items << traceItem(launch.kernel, launch.counters().total(), theme);
        items.back()->setFont(InstructionColumn, sansFont(13, QFont::DemiBold));
        items.back()->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
    }
    addTopLevelItems(items);
}

void TraceList::setCurrentSite(SiteRef site) {
    if (QTreeWidgetItem* launch = topLevelItem(static_cast<int>(site.launch))) {
        launch->setExpanded(true);
        setCurrentItem(launch->child(static_cast<int>(site.site)));
    }
}

void TraceList::listInstructions(QTreeWidgetItem* launchItem) {
    if (launchItem->childCount() > 0)
        return;
    QList<QTreeWidgetItem*> items;
    for (const SiteReport& access : run_->report.launches[indexOfTopLevelItem(launchItem)].sites) {
        // Many instructions of a trace read alike, and differ by what they reach.
        std::string text = access.site.text;
        if (access.site.array >= 0 && access.site.array < std::ssize(run_->report.arrays))
            text += "  " + run_->report.arrays[access.site.array].name;
        items << traceItem(text, access.tally, *theme_);
        items.back()->setFont(InstructionColumn, monoFont(12));
    }
    launchItem->addChildren(items);
}

void TraceList::choose(QTreeWidgetItem* item) {
    QTreeWidgetItem* parent = item->parent();
    const auto launch = static_cast<std::uint32_t>(indexOfTopLevelItem(parent ? parent : item));
    emit accessClicked(
        {{launch, parent ? static_cast<std::uint32_t>(parent->indexOfChild(item)) : 0}});
}

} // namespace warpscope
