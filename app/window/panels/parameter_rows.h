#pragma once

#include <QWidget>

class QGridLayout;

namespace warpscope {

class ParameterSlider;
class Session;

/// A slider for each input of the text. It is hidden while there is none.
class ParameterRows : public QWidget {
    Q_OBJECT

public:
    enum class Form {
        Panel,     ///< One under another, with a heading.
        Presented, ///< The first few side by side, in large type. They leave the keys to the
                   ///< clicker.
    };

    ParameterRows(Session& session, Form form);

    /// Moves the slider that was moved last, or the first.
    void step(int stops);

private:
    void present();
    void makeSliders();

    Session& session_;
    Form form_;
    QGridLayout* grid_;
    QStringList names_;
    std::vector<ParameterSlider*> sliders_;
    std::size_t lastMoved_ = 0;
};

} // namespace warpscope
