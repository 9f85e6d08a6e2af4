#include "model/source/launches/data_file.h"

#include "model/base/text_decoding.h"
#include "model/base/wording.h"
#include "model/source/literals.h"
#include "model/source/lowering/interpreter.h"
#include "model/source/lowering/objects.h"
#include "model/source/words.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace warpscope::source {
namespace {

constexpr std::string_view kCellSeparators = ",; \t\n\"";

/// Nothing if the text is not a number that the type can hold.
std::optional<std::uint64_t> bitsOfCell(std::string_view text, ir::Type type) {
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    const bool negative = text.starts_with('-');
    std::string_view digits = text.substr(negative ? 1 : 0);
    const bool hexadecimal = digits.starts_with("0x");
    digits.remove_prefix(hexadecimal ? 2 : 0);
    std::uint64_t magnitude = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(),
                                              magnitude, hexadecimal ? 16 : 10);
    if (ir::isFloat(type) || error != std::errc() || end != digits.data() + digits.size()) {
        const std::optional<double> real = realOf(text);
        if (real && ir::isFloat(type))
            return ir::floatBits(type, *real);
        if (!real || *real != std::trunc(*real) ||
            std::abs(*real) >= 0x1p63) // NumPy writes 3.0e+00.
            return std::nullopt;
        magnitude = static_cast<std::uint64_t>(std::abs(*real));
    }
    const std::uint64_t bits = negative ? 0 - magnitude : magnitude;
    const bool readsNegative = ir::isSigned(type) && bits >> 63 != 0;
    if (ir::extend(type, bits) != bits || (readsNegative != negative && magnitude != 0))
        return std::nullopt;
    return bits;
}

std::string dataText(Context& c, const Expr& call, std::string& name) {
    if (call.operands.size() != 2 || call.operands[1]->kind != Expr::Kind::String)
        fail(c, call.span, "file takes one name in quotes, as in file(\"values.csv\").");
    const std::string& written = call.operands[1]->sign->text;
    name = written.substr(1, written.size() - 2);
    const Sandbox::Lookup found = c.unit.sandbox.find(name);
    if (!found.path)
        fail(c, call.span,
             inQuotes(name) +
                 (found.refused
                      ? " is not read: data must be a regular file under the scenario's "
                        "folder or under a folder named with -I."
                      : " was not found beside the scenario or in a folder named with -I."));
    return withPlainPunctuation(
        Sandbox::read(*found.path, kMaxDataFileBytes, placeOf(c, call.span)));
}

bool isHeading(std::string_view line) {
    const std::size_t start = line.find_first_not_of(kCellSeparators);
    return start != std::string_view::npos &&
           !bitsOfCell(line.substr(start, line.find_first_of(kCellSeparators, start) - start),
                       ir::Type::F64) &&
           std::string_view("+-.0123456789").find(line[start]) == std::string_view::npos;
}

} // namespace

std::vector<std::byte> readDataFile(Context& c, const Expr& call, CType& array) {
    std::string name;
    const std::string text = dataText(c, call, name);
    const CType element = innermost(array);
    const std::size_t each = zeroOf(c, element, call.span).parts.size();
    const std::vector<ScalarPart> scalars = scalarPartsOf(element);
    const std::size_t firstLine = std::min(text.find('\n'), text.size());
    std::vector<std::byte> bytes;
    std::uint64_t count = 0;
    std::size_t at = isHeading(std::string_view(text).substr(0, firstLine)) ? firstLine : 0;
    for (; each > 0 && (at = text.find_first_not_of(kCellSeparators, at)) != std::string::npos;
         ++count) {
        const std::string_view cell =
            std::string_view(text).substr(at, text.find_first_of(kCellSeparators, at) - at);
        const ScalarPart& part = scalars[count % each];
        const std::optional<std::uint64_t> bits = bitsOfCell(cell, part.type.scalar);
        if (!bits)
            fail(c, call.span,
                 fmt::format("Line {} of {} has {}, which is not a value of type {}.",
                             std::count(text.data(), text.data() + at, '\n') + 1, inQuotes(name),
                             inQuotes(printable(cell.substr(0, 40))), inQuotes(nameOf(part.type))));
        if ((count / each + 1) * sizeOf(element) > 4 * kMaxDataFileBytes)
            fail(c, *call.sign,
                 fmt::format("A file may fill {} of a buffer.", formatBytes(4 * kMaxDataFileBytes)),
                 InputError::Kind::Limit);
        bytes.resize((count / each + 1) * sizeOf(element));
        storeLittleEndian(
            *bits, std::span(bytes).subspan(count / each * sizeOf(element) + part.offsetBytes,
                                            sizeOf(part.type)));
        at += cell.size();
    }
    if (count == 0)
        fail(c, call.span, inQuotes(name) + " holds no numbers.");
    if (array.count == 0)
        array.count = roundedUp(bytes.size(), sizeOf(*array.element)) / sizeOf(*array.element);
    if (const std::uint64_t wanted = scalarCountOf(array); wanted != count)
        c.unit.report(
            Severity::Warning, *call.sign,
            fmt::format("{} holds {}, and the buffer {}. {}", inQuotes(name),
                        counted(count, "number"), formatCount(wanted),
                        count < wanted ? "The rest are zeros." : "The rest are not used."));
    bytes.resize(std::min<std::uint64_t>(bytes.size(), sizeOf(array)));
    return bytes;
}

} // namespace warpscope::source
