// The links between the bands, and what flies along them.

#include "views/scenes/journey/picture.h"

#include <algorithm>

namespace warpscope::scenes::journey {
namespace {

/// Arrows across the gap between two cards, with what crosses it.
void paintLink(const Picture& picture, const QRectF& above, const QRectF& below,
               const QString& text, bool upward) {
    const QRectF columns = picture.layout.columns;
    const QColor colour = picture.theme.muted;
    const double middle = (above.bottom() + below.top()) / 2;
    const double reach = (below.top() - above.bottom()) / 2 + 4;
    for (const double share : {0.125, 0.875}) {
        const double x = columns.left() + columns.width() * share;
        const double direction = upward ? -1 : 1;
        picture.canvas.arrow({x, middle - direction * reach}, {x, middle + direction * reach},
                             colour, 1.6);
    }
    const double width = widthOf(text, type::kLabel) + 20;
    const QRectF pill(columns.center().x() - width / 2, middle - 9, width, 18);
    picture.canvas.fill(pill, picture.theme.surface, 9);
    picture.canvas.frame(pill, picture.theme.outline, 9);
    picture.canvas.label(pill, text, type::kLabel, colour, Qt::AlignHCenter);
}

QString linkText(std::uint64_t sectors, const char* verb, std::uint64_t writtenBack) {
    QStringList parts;
    if (sectors > 0)
        parts.append(countOf(sectors, "sector") + " " + verb);
    if (writtenBack > 0)
        parts.append((sectors > 0 ? QString::number(writtenBack) : countOf(writtenBack, "sector")) +
                     " written back");
    return parts.join(", ");
}

void paintFlight(const Picture& picture, const QRectF& from, const QRectF& to, double share,
                 int pass) {
    if (share > 0 && share < 1)
        picture.canvas.fill(between(from, to, share),
                            faded(picture.hue(pass), 0.6 * std::min(1.0, 4 * share)), 4);
}

QRectF wordsOfRow(const Picture& picture, int index) {
    QRectF hull;
    for (const Word& word : picture.model.rows[index].words)
        hull |= picture.layout.rows.word(index, word);
    return hull;
}

/// An even share of the DRAM bar.
QRectF dramSlot(const Picture& picture, int index, int count) {
    const QRectF bar = picture.layout.dramBar();
    return {bar.left() + bar.width() * index / count, bar.top(), bar.width() / count, bar.height()};
}

} // namespace

void paintLinks(const Picture& picture) {
    const Layout& layout = picture.layout;
    const Progress& progress = picture.progress;
    const Traffic& traffic = picture.step.outcome.tally.traffic;
    const Op op = picture.step.request.op;
    if (picture.step.outcome.path == Path::Uncached) {
        if (progress.toDram > 0)
            paintLink(picture, layout.firstCard, layout.dramCard,
                      countOf(picture.step.outcome.passes.size(), "transaction"),
                      op == Op::Load && progress.fromDram > 0);
        return;
    }
    const bool writes =
        op == Op::Store && traffic.l2ReadSectors == 0 && !picture.model.l2Lines.empty();
    const QString toL2 = writes ? linkText(traffic.l2WriteSectors, "written", 0)
                         : traffic.l2AtomicSectors > 0
                             ? linkText(traffic.l2AtomicSectors, "updated", 0)
                             : linkText(traffic.l2ReadSectors, "read", traffic.l2WriteSectors);
    if (progress.toL2 > 0 && !toL2.isEmpty())
        paintLink(picture, layout.firstCard, layout.secondCard, toL2,
                  traffic.l2ReadSectors > 0 && progress.fromL2 > 0);
    const QString toDram = linkText(traffic.dramReadSectors, "read", traffic.dramWriteSectors);
    if (progress.toDram > 0 && !toDram.isEmpty())
        paintLink(picture, layout.secondCard, layout.dramCard, toDram,
                  traffic.dramReadSectors > 0 && progress.fromDram > 0);
}

void paintFlights(const Picture& picture) {
    const Layout& layout = picture.layout;
    const Progress& progress = picture.progress;
    const bool returns =
        picture.step.request.op == Op::Load || picture.step.request.op == Op::Atomic;
    if (picture.step.outcome.path == Path::Uncached) {
        for (int index = 0, count = layout.rows.count; index < count; ++index) {
            const QRectF words = wordsOfRow(picture, index);
            const QRectF slot = dramSlot(picture, index, count);
            paintFlight(picture, words, slot, staggered(progress.toDram, index, count), index);
            paintFlight(picture, slot, words,
                        returns ? staggered(progress.fromDram, index, count) : 0, index);
        }
    }
    const auto count = static_cast<int>(picture.model.l2Lines.size());
    for (int index = 0; index < count; ++index) {
        const LowerLine& line = picture.model.l2Lines[index];
        const QRectF words = wordsOfRow(picture, line.row);
        const QRectF inL2 = layout.l2Line(index);
        paintFlight(picture, words, inL2, staggered(progress.toL2, index, count), line.pass);
        paintFlight(picture, inL2, words, returns ? staggered(progress.fromL2, index, count) : 0,
                    line.pass);
        if (line.outcome->dramRead == 0)
            continue;
        const QRectF slot = dramSlot(picture, index, count);
        paintFlight(picture, inL2, slot, staggered(within(progress.toDram, 0, 0.8), index, count),
                    line.pass);
        paintFlight(picture, slot, inL2, staggered(progress.fromDram, index, count), line.pass);
    }
}

} // namespace warpscope::scenes::journey
