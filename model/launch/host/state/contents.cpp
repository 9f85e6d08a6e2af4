#include "model/launch/host/state/contents.h"

#include "model/launch/host/state/calculator.h"

#include <algorithm>

namespace warpscope::source::host {
namespace {

std::optional<std::uint64_t> elementOfPiece(const Piece& piece, std::int64_t index) {
    if (piece.image != nullptr)
        return static_cast<std::uint64_t>((*piece.image)[index]);
    if (piece.term == nullptr)
        return piece.bits;
    Counters counters;
    for (const Axis& axis : piece.axes) {
        const std::int64_t position = index % axis.count;
        counters[axis.counter] = axis.descends ? axis.count - 1 - position : position;
        index /= axis.count;
    }
    return piece.term->isRandom ? std::nullopt : evaluate(*piece.term, counters);
}

std::optional<std::uint64_t> byteOfContents(const Contents& contents, std::int64_t offset) {
    for (std::size_t k = contents.pieces.size(); k-- > 0;) {
        const Piece& piece = contents.pieces[k];
        const std::int64_t within = (offset - piece.origin) % piece.stride;
        if (offset < piece.from || offset >= piece.to || within >= ir::bytesOf(piece.type))
            continue;
        const auto element = elementOfPiece(piece, (offset - piece.origin) / piece.stride);
        return element ? std::optional(*element >> 8 * within & 0xff) : std::nullopt;
    }
    return std::nullopt;
}

} // namespace

void Contents::add(const Contents& source, std::int64_t from, std::int64_t to, std::int64_t shift) {
    for (Piece piece : source.pieces) {
        piece.from = std::max(piece.from, from) + shift;
        piece.to = std::min(piece.to, to) + shift;
        piece.origin += shift;
        if (piece.from >= piece.to)
            continue;
        std::erase_if(pieces, [&](const Piece& hidden) {
            return piece.isDense() && hidden.from >= piece.from && hidden.to <= piece.to;
        });
        pieces.push_back(std::move(piece));
    }
    if (source.place != nullptr)
        place = source.place;
}

void Contents::addNumber(std::int64_t offset, ir::Type type, std::uint64_t bits) {
    constexpr std::int64_t kWidestPadding = 7;
    const bool continues = !pieces.empty() && pieces.back().image.use_count() == 1 &&
                           offset >= pieces.back().to &&
                           offset - pieces.back().to <= kWidestPadding;
    if (!continues)
        pieces.push_back({.origin = offset,
                          .from = offset,
                          .image = std::make_shared<std::vector<std::byte>>()});
    Piece& piece = pieces.back();
    piece.to = offset + ir::bytesOf(type);
    piece.image->resize(offset - piece.origin);
    for (int k = 0; k < ir::bytesOf(type); ++k)
        piece.image->push_back(static_cast<std::byte>(bits >> 8 * k));
}

bool Contents::covers(std::int64_t from, std::int64_t to) const {
    std::vector<std::pair<std::int64_t, std::int64_t>> stretches;
    for (const Piece& piece : pieces)
        if (piece.isDense())
            stretches.emplace_back(piece.from, piece.to);
    std::ranges::sort(stretches);
    for (const auto& [begin, end] : stretches)
        if (begin <= from)
            from = std::max(from, end);
    return from >= to;
}

HostValue Contents::numberAt(std::int64_t offset, ir::Type type) const {
    std::uint64_t bits = 0;
    for (int k = 0; k < ir::bytesOf(type); ++k) {
        const std::optional<std::uint64_t> byte = byteOfContents(*this, offset + k);
        if (!byte)
            return HostValue::unknown(numberType(type));
        bits |= *byte << 8 * k;
    }
    return HostValue::number(type, bits);
}

bool Contents::varies() const {
    return pieces.size() > 1 || std::ranges::any_of(pieces, [](const Piece& piece) {
               return piece.term != nullptr || piece.image != nullptr;
           });
}

} // namespace warpscope::source::host
