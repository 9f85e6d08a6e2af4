#pragma once

#include "app/window/dialogs/reference_dialog.h"

class QTextBrowser;

namespace warpscope {

/// The words that the window uses, from resources/glossary.txt, with a field to search them.
class Glossary : public ReferenceDialog {
    Q_OBJECT

public:
    explicit Glossary(QWidget* parent);

private:
    void present(const QString& search);

    QStringList entries_; ///< "Term: definition"
    QTextBrowser* page_;
};

} // namespace warpscope
