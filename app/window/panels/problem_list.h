#pragma once

#include "model/base/diagnostic.h"

#include <QWidget>

class QLabel;

namespace warpscope {

class Session;

/// Errors, warnings and what was assumed, each leading to its line and to the request that shows
/// it.
class ProblemList : public QWidget {
    Q_OBJECT

public:
    explicit ProblemList(Session& session);

signals:
    void placeChosen(const warpscope::SourceRange& range);

private:
    void present();
    void follow(const QString& link);

    Session& session_;
    QLabel* text_;
    bool notesOpen_ = false;
    bool missingToolOpen_ = false;
};

} // namespace warpscope
