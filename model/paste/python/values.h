#pragma once

// The values of a script's constants: sizes, shapes, and the strings that fill a kernel's gaps. A
// name has the value of its last assignment before the use. Whatever could vary, such as the
// counter of a loop or a name that one branch changes, is unknown.

#include "model/paste/page/clean_text.h"
#include "model/paste/python/script.h"

namespace warpscope::paste::python {

struct ScriptValue {
    enum class Kind {
        Unknown,
        Integer,
        Real,
        String,
        Sequence, ///< A tuple, a list, or a dictionary, whose items have keys.
        Array,    ///< Of NumPy, CuPy or PyTorch. Its items are its extents.
    };

    Kind kind = Kind::Unknown;
    std::int64_t integer = 0;
    double real = 0;
    std::string text;
    std::vector<ScriptValue> items;
    std::string key;

    bool isNumber() const { return kind == Kind::Integer || kind == Kind::Real; }
    /// As str() gives a number or a string.
    std::optional<std::string> spelled() const;
};

class Constants {
public:
    Constants(Words script, const GivenValues& given);

    /// Names are looked up as at `place`, which lies in the script.
    ScriptValue valueOf(Words expression, const Word* place) const;
    ScriptValue valueOfName(std::string_view name, const Word* place) const;
    /// What a name is set to. It is empty if that varies.
    Words expressionOf(std::string_view name, const Word* place) const;

private:
    struct Binding {
        const Word* target = nullptr;
        Words value;                     ///< Empty if it varies.
        std::optional<std::size_t> item; ///< For `rows, columns = shape`.
    };

    void readStatement(const Word* first);
    void readAssignment(const Word* first);
    const Binding* bindingAt(std::string_view name, const Word* place) const;

    Words script_;
    const GivenValues& given_;
    /// For each word, the index of the first later word that is indented less.
    std::vector<std::size_t> blockEnds_;
    std::map<std::string_view, const Word*> firstChangesInPlace_;
    std::map<std::string_view, std::vector<Binding>> bindings_; ///< In the order of the text.
    /// These two counts bound the depth and the work of all evaluations together.
    mutable int depth_ = 0;
    mutable std::size_t steps_ = 0;
};

} // namespace warpscope::paste::python
