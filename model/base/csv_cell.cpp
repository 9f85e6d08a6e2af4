#include "model/base/csv_cell.h"

#include "model/base/characters.h"

namespace warpscope {
namespace {

bool couldBeFormula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" '");
    return first != std::string_view::npos &&
           std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

} // namespace

std::string csvCell(std::string_view text) {
    std::string plain = printable(text);
    if (couldBeFormula(plain))
        plain.insert(0, 1, '\'');
    if (plain.find_first_of(",;\"") == std::string::npos)
        return plain;
    std::string quoted = "\"";
    for (const char character : plain)
        quoted.append(character == '"' ? 2 : 1, character);
    return quoted + '"';
}

std::string_view withoutFormulaGuard(std::string_view cell) {
    return cell.starts_with('\'') && couldBeFormula(cell) ? cell.substr(1) : cell;
}

} // namespace warpscope
