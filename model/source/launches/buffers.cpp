#include "model/source/launches/buffers.h"

#include "model/base/wording.h"
#include "model/source/launches/data_file.h"
#include "model/source/lowering/constants.h"
#include "model/source/lowering/conversions.h"
#include "model/source/lowering/expressions.h"
#include "model/source/lowering/initialisers.h"
#include "model/source/lowering/names.h"
#include "model/source/lowering/objects.h"
#include "model/source/lowering/storage.h"
#include "model/source/lowering/type_resolution.h"
#include "model/source/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

/// Computes a buffer's elements from their index.
struct ElementFormula {
    ir::Kernel code;
    CodePosition start; ///< Its first register is the index.
    std::vector<Operand> results;
    std::vector<std::pair<std::uint64_t, int>> places; ///< Each result's offset and width.
    std::uint64_t elementBytes = 0;
    std::map<ir::ArrayId, std::vector<std::byte>> tables;
    std::string name;
    SourceRange range;

    void fill(std::uint64_t offset, std::span<std::byte> bytes) const {
        Interpreter interpreter(code, start);
        interpreter.memory = tables;
        interpreter.openArray = [&](ir::ArrayId id, bool writing) {
            return !writing && tables.contains(id);
        };
        std::vector<std::byte> element(elementBytes);
        for (std::uint64_t index = offset / elementBytes, skip = offset % elementBytes;
             !bytes.empty(); ++index, skip = 0) {
            compute(interpreter, index, element);
            const std::size_t count = std::min<std::size_t>(bytes.size(), elementBytes - skip);
            std::copy_n(element.data() + skip, count, bytes.begin());
            bytes = bytes.subspan(count);
        }
    }

    void compute(Interpreter& interpreter, std::uint64_t index,
                 std::span<std::byte> element) const {
        constexpr std::size_t kMaxStepsPerElement = 10'000;
        interpreter.set(start.firstRegister, Operand::constant(index));
        const Interpreter::Result result = interpreter.run(kMaxStepsPerElement);
        if (result == Interpreter::Result::TooLong)
            throw InputError(
                fmt::format("An element of {} takes more than the limit of {} steps to compute.",
                            inQuotes(name), formatCount(kMaxStepsPerElement)),
                range, InputError::Kind::Limit);
        if (result == Interpreter::Result::DivisionByZero)
            throw InputError(
                fmt::format("The values of {} divide by zero at i = {}.", inQuotes(name), index),
                range);
        for (std::size_t k = 0; k < results.size(); ++k) {
            const std::optional<Operand> value = interpreter.valueOf(results[k]);
            if (result != Interpreter::Result::Done || !value ||
                value->kind == Operand::Kind::Pointer)
                throw InputError(
                    "A buffer's values may depend only on its index i and on constants.", range);
            storeLittleEndian(value->bits, element.subspan(places[k].first, places[k].second));
        }
    }
};

/// One number serves for every member of a struct or vector.
std::vector<Operand> lowerElement(Context& c, const Expr& expr, const CType& element) {
    const Value value = lower(c, expr);
    if (!element.isRecord() || !value.type.isScalar())
        return convert(c, value, element).parts;
    std::vector<Operand> parts = zeroOf(c, element, expr.span).parts;
    const Value number = read(c, value);
    const std::vector<ScalarPart> scalars = scalarPartsOf(element);
    for (std::size_t k = 0; k < parts.size(); ++k)
        parts[k] = convert(c, number, scalars[k].type).parts[0];
    return parts;
}

Fill formulaFill(Context& c, const std::string& name, const CType& element, const Expr& expr) {
    c.restartCode();
    const auto formula = std::make_shared<ElementFormula>();
    formula->start = CodePosition::at(c.code);
    const Operand index = Operand::reg(c.code.newRegister());
    std::uint64_t seed = 0;
    for (const char letter : name)
        seed = seed * 131 + static_cast<std::uint8_t>(letter);
    const Override scope(c.scope, &c.newScope(c.scope));
    const Override random(c.random, RandomSource{index, seed, ir::isFloat(firstScalarOf(element))});
    declareValue(c, "i", Value::of(ir::Type::I64, index, expr.span));
    formula->results = lowerElement(c, expr, element);
    for (const ScalarPart& part : scalarPartsOf(element))
        formula->places.emplace_back(part.offsetBytes, sizeOf(part.type));
    for (const ir::ArrayId table : c.constantTables) {
        formula->tables[table].resize(std::min(c.arrays[table].info.bytes, kMaxConstantTableBytes));
        c.arrays[table].fill(0, formula->tables[table]);
    }
    formula->elementBytes = sizeOf(element);
    formula->name = name;
    formula->range = placeOf(c, expr.span);
    formula->code = std::move(c.code.kernel);
    c.restartCode();
    std::vector<std::byte> first(formula->elementBytes);
    formula->fill(0, first); // A faulty formula is reported even if the run needs no values.
    return [formula](std::uint64_t offset, std::span<std::byte> bytes) {
        formula->fill(offset, bytes);
    };
}

/// The last page reaches past the buffer's end, where a formula need not be defined.
Fill limitedTo(std::uint64_t size, Fill fill) {
    return [size, fill = std::move(fill)](std::uint64_t offset, std::span<std::byte> bytes) {
        std::ranges::fill(bytes, std::byte{});
        if (offset < size)
            fill(offset, bytes.first(std::min<std::uint64_t>(bytes.size(), size - offset)));
    };
}

bool readsFile(const Expr* expr) {
    return expr != nullptr && expr->kind == Expr::Kind::Call &&
           expr->operands[0]->name.text == "file";
}

void declareBuffer(Context& c, const Directive& directive) {
    Parser parser = parserFor(c, directive);
    const Declarator declarator = parser.parameterDeclarator();
    const std::string& name = declarator.name.text;
    if (name.empty())
        throw InputError(
            "A buffer line reads '//@ buffer TYPE NAME[COUNT]', and may end in '= VALUES'.",
            directive.range);
    const Expr* values = parser.accept("=") ? parser.initialiser() : nullptr;
    parser.accept(";");
    parser.expectEnd();
    const Span span = spanOf(*declarator.name.token);
    if (bufferNamed(c, name) != nullptr)
        fail(c, span, "There is a buffer " + inQuotes(name) + " already.");
    CType type = completedBy(c, resolveType(c, *declarator.type), values);
    if (!type.isArray())
        type = CType::arrayOf(type, 1);
    requireComplete(c, innermost(type), *span.first);
    Fill fill = readsFile(values) ? fillFrom(readDataFile(c, *values, type)) : Fill{};
    requireComplete(c, type, *span.first);
    const ir::ArrayId id = addArray(c, name, Space::Global, type, span.first->range);
    const Value buffer = Value::at(type, Operand::pointer(id), span);
    if (values != nullptr && values->kind == Expr::Kind::List)
        fill = fillFrom(
            constantBytes(c, id, *values, [&] { initialise(c, buffer, values, Start::Zeroed); }));
    else if (values != nullptr && !fill)
        fill = limitedTo(sizeOf(type), formulaFill(c, name, innermost(type), *values));
    c.arrays[id].fill = std::move(fill);
    declareValue(c, name, buffer);
}

} // namespace

Parser parserFor(Context& c, const Directive& directive) {
    std::vector<ScopedName> buffers;
    for (const auto& entry : c.bufferScope->symbols)
        if (c.fileNames.isType.contains(entry.first) &&
            !c.fileNames.templates.contains(entry.first))
            buffers.emplace_back(entry.first, false);
    return c.parserAt(c.keep(c.unit.expanded(directive)), buffers);
}

void declareBuffers(Context& c) {
    const Override scope(c.scope, c.bufferScope);
    for (const Directive& directive : c.unit.directives)
        if (directive.name == "buffer")
            declareBuffer(c, directive);
}

} // namespace warpscope::source
