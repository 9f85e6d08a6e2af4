#include "model/cuda/lowering/accesses.h"

#include "model/cuda/lowering/type_resolution.h"

namespace warpscope::source {
namespace {

/// The scalars that one request moves, as equal words.
struct Piece {
    std::uint64_t offsetBytes = 0;
    std::span<const ScalarPart> scalars;
    ir::Type word = ir::Type::U32;
    std::size_t wordCount = 1;

    std::size_t wordOf(const ScalarPart& part) const {
        return (part.offsetBytes - offsetBytes) / ir::bytesOf(word);
    }
    Operand shiftOf(const ScalarPart& part) const {
        return Operand::constant(part.offsetBytes % ir::bytesOf(word) * 8);
    }
    Operand address(Context& c, const Value& object) const {
        return c.code.binary(ir::Opcode::Add, ir::Type::U64, object.parts[0],
                             Operand::constant(offsetBytes));
    }
};

std::vector<Piece> piecesOf(const CType& type, std::span<const ScalarPart> scalars) {
    constexpr std::uint64_t kWidestAccess = 16;
    const std::uint64_t width = std::min(alignmentOf(type), kWidestAccess);
    std::vector<Piece> pieces;
    while (!scalars.empty()) {
        Piece piece{scalars[0].offsetBytes / width * width, {}, scalars[0].type.scalar};
        std::size_t count = 0;
        for (; count < scalars.size() && scalars[count].offsetBytes < piece.offsetBytes + width;
             ++count) {
            const ir::Type scalar = scalars[count].type.scalar;
            if (scalar != piece.word || scalar == ir::Type::Bool)
                piece.word =
                    unsignedOfBytes(std::max(ir::bytesOf(scalar), ir::bytesOf(piece.word)));
        }
        piece.scalars = scalars.first(count);
        piece.wordCount = width / ir::bytesOf(piece.word);
        pieces.push_back(piece);
        scalars = scalars.subspan(count);
    }
    return pieces;
}

void packInto(Context& c, const Piece& piece, const ScalarPart& part, Operand value,
              Operand& word) {
    const ir::Type scalar = part.type.scalar;
    if (ir::bytesOf(scalar) == ir::bytesOf(piece.word) && scalar != ir::Type::Bool) {
        word = value;
        return;
    }
    value = c.code.convert(piece.word,
                           scalar == ir::Type::Bool ? scalar : unsignedOfBytes(ir::bytesOf(scalar)),
                           value);
    if (piece.shiftOf(part).bits != 0)
        value = c.code.binary(ir::Opcode::ShiftLeft, piece.word, value, piece.shiftOf(part));
    word = word == Operand{} ? value : c.code.binary(ir::Opcode::Or, piece.word, word, value);
}

} // namespace

std::uint32_t siteFor(Context& c, const Value& object, Op op) {
    c.code.place = placeOf(c, object.span);
    CacheOp cacheOp =
        object.cacheOp == CacheOp::Nc && op != Op::Load ? CacheOp::Default : object.cacheOp;
    if (object.type.isVolatile && op != Op::Atomic)
        cacheOp = CacheOp::Volatile;
    std::vector<Site>& sites = c.code.kernel.sites;
    const auto [entry, added] = c.sites.try_emplace(
        {object.span.first, object.span.last, op, cacheOp, c.code.place}, sites.size());
    if (added)
        sites.push_back({c.code.place, textOf(c, object.span), Space::Global, op, cacheOp});
    return entry->second;
}

std::vector<Operand> load(Context& c, const Value& object) {
    requireComplete(c, object.type, *object.span.first);
    const std::uint32_t site = siteFor(c, object, Op::Load);
    const std::vector<ScalarPart> scalars = scalarPartsOf(object.type);
    std::vector<Operand> parts;
    for (const Piece& piece : piecesOf(object.type, scalars)) {
        ir::Instruction access{.opcode = ir::Opcode::Load,
                               .type = piece.word,
                               .operands = {piece.address(c, object)},
                               .site = site};
        for (std::size_t k = 0; k < piece.wordCount; ++k)
            access.results.push_back(c.code.newRegister());
        c.code.emit(access);
        for (const ScalarPart& part : piece.scalars) {
            const Operand word = Operand::reg(access.results[piece.wordOf(part)]);
            const Operand shift = piece.shiftOf(part);
            parts.push_back(shift.bits == 0
                                ? word
                                : c.code.binary(ir::Opcode::ShiftRight, piece.word, word, shift));
        }
    }
    return parts;
}

void store(Context& c, const Value& object, std::span<const Operand> parts) {
    const std::uint32_t site = siteFor(c, object, Op::Store);
    const std::vector<ScalarPart> scalars = scalarPartsOf(object.type);
    for (const Piece& piece : piecesOf(object.type, scalars)) {
        std::vector<Operand> operands(piece.wordCount + 1);
        operands[0] = piece.address(c, object);
        for (const ScalarPart& part : piece.scalars)
            packInto(c, piece, part, parts[&part - scalars.data()],
                     operands[1 + piece.wordOf(part)]);
        c.code.emit({.opcode = ir::Opcode::Store,
                     .type = piece.word,
                     .operands = std::move(operands),
                     .site = site});
    }
}

} // namespace warpscope::source
