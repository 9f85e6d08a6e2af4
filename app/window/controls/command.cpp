#include "app/window/controls/command.h"

namespace warpscope {

QAction* makeCommand(QObject* owner, const QString& text, const QKeySequence& key,
                     const std::function<void()>& act) {
    auto* action = new QAction(text, owner);
    action->setShortcut(key);
    action->setIconVisibleInMenu(false);
    action->setObjectName(QString(text).remove('&').remove("…"));
    if (!key.isEmpty()) {
        action->setToolTip(
            QString("%1 (%2)").arg(action->objectName(), key.toString(QKeySequence::NativeText)));
    }
    if (act)
        QObject::connect(action, &QAction::triggered, owner, act);
    return action;
}

QAction* addCommand(QMenu& menu, const QString& text, const QKeySequence& key,
                    const std::function<void()>& act) {
    QAction* action = makeCommand(&menu, text, key, act);
    menu.addAction(action);
    return action;
}

QAction* addSwitch(QMenu& menu, const QString& text, const QKeySequence& key,
                   const std::function<void(bool)>& set) {
    QAction* action = addCommand(menu, text, key, {});
    action->setCheckable(true);
    QObject::connect(action, &QAction::toggled, &menu, set);
    return action;
}

} // namespace warpscope
