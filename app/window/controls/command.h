#pragma once

#include <QAction>
#include <QMenu>

#include <functional>

namespace warpscope {

/// An action whose tooltip gives its key. Its object name is its text without the mnemonic.
QAction* makeCommand(QObject* owner, const QString& text, const QKeySequence& key,
                     const std::function<void()>& act);
/// The same, as the last entry of a menu.
QAction* addCommand(QMenu& menu, const QString& text, const QKeySequence& key,
                    const std::function<void()>& act);
/// An entry with a tick. `set` also hears of changes made through QAction::setChecked.
QAction* addSwitch(QMenu& menu, const QString& text, const QKeySequence& key,
                   const std::function<void(bool)>& set);

} // namespace warpscope
