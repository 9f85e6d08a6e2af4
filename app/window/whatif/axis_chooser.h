#pragma once

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace warpscope {

/// What a sweep varies: a name from a list, and its values as the command line takes them.
class AxisChooser : public QWidget {
    Q_OBJECT

public:
    /// An optional one can be set to nothing.
    AxisChooser(const QString& label, const QString& name, bool optional);

    /// Each as "stride=1..32". It keeps the choice and the values typed, if that name is still
    /// there, and otherwise takes the one at `fallback`. It emits nothing.
    void offer(const std::vector<std::string>& axes, std::size_t fallback);
    /// Chooses this one whatever was chosen before.
    void choose(const std::string& axis);
    /// Empty for nothing.
    std::string axis() const;

signals:
    void changed();

private:
    void takeSuggestedValues();

    QComboBox* names_;
    QLineEdit* values_;
    bool optional_;
};

} // namespace warpscope
