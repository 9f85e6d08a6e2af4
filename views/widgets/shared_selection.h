#pragma once

#include "views/scenes/selection.h"

#include <QObject>

#include <utility>

namespace warpscope {

/// The one selection of a window. What is hovered wins over what was pinned by a click.
class SharedSelection : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const Selection& current() const { return hovered_.empty() ? pinned_ : hovered_; }
    const Selection& pinned() const { return pinned_; }
    void hover(const Selection& selection) { change(hovered_, selection); }
    void pin(const Selection& selection) { change(pinned_, selection); }
    /// Call it when a new run replaces the old.
    void clear() {
        pin({});
        hover({});
    }

signals:
    void changed();

private:
    void change(Selection& part, const Selection& value) {
        if (std::exchange(part, value) != value)
            emit changed();
    }

    Selection hovered_;
    Selection pinned_;
};

} // namespace warpscope
