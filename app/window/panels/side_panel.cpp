#include "app/window/panels/side_panel.h"

#include "app/window/controls/parts.h"
#include "app/window/editor/source_pane.h"
#include "app/window/panels/inputs_panel.h"
#include "app/window/panels/lesson_card.h"
#include "app/window/panels/problem_list.h"
#include "app/window/panels/progress_strip.h"

#include <QEvent>

namespace warpscope {
namespace {

/// As tall as its contents, up to a share of its parent, and then it scrolls. It is there only
/// while its contents are.
class FittedSection : public QWidget {
public:
    FittedSection(QWidget* contents, double share, Qt::Edge ruled, QWidget* parent)
        : QWidget(parent), contents_(contents), share_(share) {
        auto* holder = new QWidget;
        columnIn(holder)->addWidget(contents);
        holder->installEventFilter(this);
        parent->installEventFilter(this);
        QVBoxLayout* column = columnIn(this);
        column->addWidget(scrollingColumn(holder));
        column->insertWidget(ruled == Qt::TopEdge ? 0 : 1, ruleLine());
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() == (watched == parent() ? QEvent::Resize : QEvent::LayoutRequest))
            fit();
        return false;
    }

private:
    void fit() {
        const int wanted = contents_->hasHeightForWidth()
                               ? contents_->heightForWidth(parentWidget()->width())
                               : contents_->sizeHint().height();
        const int most = static_cast<int>(parentWidget()->height() * share_);
        setFixedHeight(contents_->isHidden() ? 0 : std::min(wanted + 1, most));
    }

    QWidget* contents_;
    double share_;
};

} // namespace

SidePanel::SidePanel(Session& session, SharedSelection& selection)
    : source_(new SourcePane(session, selection)) {
    setProperty("role", "panel");
    setMinimumSize(280, 320);
    auto* problems = new ProblemList(session);
    QVBoxLayout* column = columnIn(this);
    column->addWidget(new FittedSection(new LessonCard(session), 0.3, Qt::BottomEdge, this));
    column->addWidget(source_, 1);
    column->addWidget(new ProgressStrip(session));
    column->addWidget(new FittedSection(problems, 0.18, Qt::TopEdge, this));
    column->addWidget(new FittedSection(new InputsPanel(session), 0.4, Qt::TopEdge, this));
    connect(problems, &ProblemList::placeChosen, source_, &SourcePane::showPlace);
}

} // namespace warpscope
