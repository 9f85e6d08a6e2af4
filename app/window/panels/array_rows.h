#pragma once

#include "model/memory/site.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;

namespace warpscope {

class Session;

/// A row per array, with its space, type and cache operator. A snippet's arrays can be declared
/// otherwise, and those of a trace can be named.
class ArrayRows : public QWidget {
    Q_OBJECT

public:
    explicit ArrayRows(Session& session);

private:
    enum class Source { Snippet, Kernel, Trace };

    struct Row {
        QLineEdit* name = nullptr;  ///< Trace
        QComboBox* space = nullptr; ///< Snippet
        QComboBox* type = nullptr;  ///< Snippet
        QLabel* summary = nullptr;  ///< Kernel, Trace
        QComboBox* cache = nullptr;
    };

    void present();
    void addRow(std::size_t index);
    void addDeclarationBoxes(Row& row, std::size_t index);
    void addNameField(Row& row, std::size_t index);
    void presentRow(const Row& row, const ArrayInfo& array) const;

    Session& session_;
    QGridLayout* grid_;
    Source source_ = Source::Snippet;
    std::vector<ArrayInfo> arrays_;
    std::vector<Row> rows_;
};

} // namespace warpscope
