#pragma once

#include <QFrame>

namespace warpscope {

class Session;
class SharedSelection;
class SourcePane;

/// The left of the window: the lesson, the source with its problems, and the inputs. The source
/// takes the height that the others do not need.
class SidePanel : public QFrame {
    Q_OBJECT

public:
    SidePanel(Session& session, SharedSelection& selection);

    SourcePane& source() { return *source_; }

private:
    SourcePane* source_;
};

} // namespace warpscope
