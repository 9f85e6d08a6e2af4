#include "app/window/dialogs/glossary.h"

#include "app/window/controls/parts.h"

#include <QFile>
#include <QLineEdit>
#include <QTextBrowser>

namespace warpscope {

Glossary::Glossary(QWidget* parent)
    : ReferenceDialog(tr("Glossary"), {640, 660}, parent), page_(new QTextBrowser) {
    if (QFile file(":/glossary.txt"); file.open(QIODevice::ReadOnly | QIODevice::Text))
        entries_ = QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts);
    setHeading(tr("Glossary"), tr("The hardware's words, from the warp down to DRAM."));
    auto* search = new QLineEdit;
    nameWidget(*search, tr("Search the glossary"));
    search->setPlaceholderText(tr("Search"));
    nameWidget(*page_, tr("Definitions"));
    addBody(search);
    addBody(page_, 1);
    connect(search, &QLineEdit::textChanged, this, &Glossary::present);
    present({});
}

void Glossary::present(const QString& search) {
    QString byTerm;
    QString byDefinition;
    for (const QString& entry : entries_.filter(search.trimmed(), Qt::CaseInsensitive)) {
        const QString term = entry.section(": ", 0, 0);
        (term.contains(search.trimmed(), Qt::CaseInsensitive) ? byTerm : byDefinition) +=
            QString("<p style='line-height:120%'><b>%1</b><br>%2</p>")
                .arg(term.toHtmlEscaped(), entry.section(": ", 1).toHtmlEscaped());
    }
    const QString found = byTerm + byDefinition;
    page_->setHtml(found.isEmpty() ? tr("No entry mentions that.") : found);
}

} // namespace warpscope
