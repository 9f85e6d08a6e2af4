#include "app/window/panels/working_card.h"

#include "app/window/controls/parts.h"
#include "app/window/session/session.h"
#include "model/memory/request_detail.h"
#include "views/scenes/address_bits.h"
#include "views/scenes/naming.h"
#include "views/widgets/shared_selection.h"

namespace warpscope {
namespace {

/// With lane 0 or 1, the reader could not tell products and sums apart.
constexpr int kTellingLane = 3;

QString codeMarkup(const QString& text) {
    return QString("<span style='font-family:\"%1\"'>%2</span>")
        .arg(monoFont(12).family(), text.toHtmlEscaped());
}

QString workedLine(const QString& markup) {
    return "<p style='margin:0 0 3px 0'>" + markup + "</p>";
}

QString bitsMarkup(const std::vector<scenes::AddressField>& fields, const Theme& theme) {
    QString bits;
    QString names;
    for (const scenes::AddressField& field : fields) {
        bits +=
            QString("<td align=center bgcolor='%1'>%2</td>")
                .arg(theme.inset.name(),
                     codeMarkup(QString::number(field.value, 2).rightJustified(field.bits, '0')));
        names += QString("<td align=center style='white-space:nowrap; color:%1'>%2 <b "
                         "style='color:%3'>%4</b>&nbsp;</td>")
                     .arg(theme.muted.name(), field.name, theme.text.name())
                     .arg(field.value);
    }
    return QString("<table cellspacing=2 cellpadding=1><tr>%1</tr><tr>%2</tr></table>")
        .arg(bits, names);
}

/// Which set a line falls in is a hash of many bits, so it is given as a result.
QString setsText(const Step& step, int lane) {
    QStringList places;
    for (const LineOutcome& line : step.outcome.lines) {
        if ((line.lanes >> lane & 1) == 0 || !places.isEmpty())
            continue;
        if (line.l1.set >= 0)
            places << QString("%1 set %2")
                          .arg(scenes::levelText(scenes::firstLevelOf(step)))
                          .arg(line.l1.set);
        if (line.l2.set >= 0)
            places << QString("L2 set %1").arg(line.l2.set);
    }
    if (step.outcome.path == Path::L1 && detailOf<Texels>(step.request) == nullptr)
        places.prepend(
            QString("bank %1").arg(step.outcome.addresses[lane] % kLineBytes / kWordBytes));
    return places.join(" · ");
}

QString idleMarkup(const Working& working) {
    std::vector<std::pair<std::string, LaneMask>> reasons;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        const std::string& why = working.lanes[lane].whyIdle;
        if (why.empty())
            continue;
        auto known = std::ranges::find(reasons, why, &std::pair<std::string, LaneMask>::first);
        (known == reasons.end() ? reasons.emplace_back(why, 0) : *known).second |= LaneMask{1}
                                                                                   << lane;
    }
    QString markup;
    for (const auto& [why, lanes] : reasons)
        markup += workedLine(QString("%1 %2 idle: %3.")
                                 .arg(scenes::laneListText(lanes),
                                      std::popcount(lanes) == 1 ? "is" : "are", escapedText(why)));
    return markup;
}

} // namespace

WorkingCard::WorkingCard(Session& session, SharedSelection& selection)
    : session_(session), selection_(selection), heading_(headingLabel({})), text_(proseLabel()) {
    text_->setObjectName("Working");
    text_->setFont(sansFont(12));
    setAccessibleName(tr("The address, worked out"));
    heading_->setToolTip(tr("Point at another lane to see its own, or click it to keep it."));
    QVBoxLayout* column = columnIn(this, {kPanelMargin, kControlGap, kPanelMargin, 4}, 4);
    column->addWidget(heading_);
    column->addWidget(text_);
    text_->setAlignment(Qt::AlignTop);
    connect(&session, &Session::positionChanged, this, &WorkingCard::startWorking);
    connect(&session, &Session::resultChanged, this, [this] { text_->setMinimumHeight(0); });
    connect(&session, &Session::themeChanged, this, &WorkingCard::present);
    connect(&selection, &SharedSelection::changed, this, &WorkingCard::present);
}

void WorkingCard::startWorking() {
    job_.cancel();
    const Step* step = session_.playback().step();
    const RunPointer run = session_.shownRun();
    awaited_ = step != nullptr;
    if (step == nullptr) {
        present();
        return;
    }
    const std::pair block(step->record.launch, step->record.issuer.block);
    const bool sharesKnown = sharesRun_.lock() == run && sharesBlock_ == block;
    job_.start(
        WorkingTask::of(*run, step->index, !sharesKnown),
        [this, run, block, sharesKnown](const std::map<int, double>& shares) {
            if (sharesKnown)
                return;
            sharesRun_ = run;
            sharesBlock_ = block;
            if (run->scenario.text == session_.scenario().text)
                emit activeLanesKnown(shares);
        },
        [this](std::optional<Working> working) {
            working_ = std::move(working);
            awaited_ = false;
            present();
        });
}

int WorkingCard::chosenLane(const Step& step) const {
    const LaneMask active = step.request.mask;
    if (const LaneMask pointed = selection_.current().lanes & active; pointed != 0)
        return std::countr_zero(pointed);
    const LaneMask telling = active >> kTellingLane << kTellingLane;
    return std::countr_zero(telling != 0 ? telling : active);
}

QString WorkingCard::laneMarkup(const Run& run, const Step& step, int lane) const {
    QString markup;
    QStringList access;
    if (working_) {
        for (const std::string& definition : working_->lanes[lane].definitions)
            markup += workedLine(codeMarkup(qtText(definition)));
        for (const std::string& side : working_->lanes[lane].access)
            access << qtText(side);
    }
    access << scenes::ArrayFinder(run, step).elementText(step.request.space,
                                                         step.outcome.addresses[lane]);
    access.removeDuplicates();
    markup += workedLine(codeMarkup(access.join(" = ")));
    const Theme& theme = session_.theme();
    return markup + workedLine(scenes::byteWorkingOf(run, step, lane) + ", in bits:") +
           bitsMarkup(scenes::fieldsOfLane(run, step, lane), theme) +
           QString("<div style='color:%1'>%2</div>").arg(theme.muted.name(), setsText(step, lane));
}

void WorkingCard::present() {
    const Step* step = session_.playback().step();
    if (awaited_ || step == nullptr || step->request.mask == 0)
        return;
    const int lane = chosenLane(*step);
    heading_->setText(tr("THE ADDRESS OF LANE %1").arg(lane));
    QString markup;
    if (working_ && !working_->variables.empty()) {
        QStringList variables;
        for (const std::string& variable : working_->variables)
            variables << codeMarkup(qtText(variable).replace(' ', QChar::Nbsp));
        markup += workedLine(tr("In this request: ") + variables.join(", "));
    }
    if (working_)
        markup += idleMarkup(*working_);
    text_->setText(markup + laneMarkup(*session_.shownRun(), *step, lane));
    if (const int needed = text_->heightForWidth(text_->width()); needed > text_->minimumHeight()) {
        text_->setMinimumHeight(needed);
        emit grew();
    }
}

} // namespace warpscope
