#include "app/window/panels/scheduler_box.h"

#include "app/window/controls/parts.h"

namespace warpscope {

QComboBox* schedulerBox(Session& session) {
    QComboBox* box = choiceBox(QObject::tr("Scheduler"), "link");
    for (const SchedulerPolicy policy : kSchedulerPolicies)
        box->addItem(nameOf(policy));
    box->setToolTip(QObject::tr("The order in which an SM's warps take turns"));
    const auto present = [box, &session] {
        if (const RunPointer& run = session.shownRun() ? session.shownRun() : session.latestRun())
            box->setCurrentText(nameOf(run->machine.scheduler));
    };
    QObject::connect(&session, &Session::resultChanged, box, present);
    QObject::connect(box, &QComboBox::textActivated, &session, [&session](const QString& policy) {
        session.toggle("scheduler", policy.toStdString());
    });
    present();
    return box;
}

} // namespace warpscope
