// L2 and DRAM, the links between the bands, and what flies along them.

#include "views/scenes/journey/picture.h"

#include <algorithm>

namespace warpscope::scenes::journey {
namespace {

/// Many things leave one after another, and the last arrives as the phase ends.
double staggered(double phase, int index, int count) {
    const double start = count > 1 ? 0.4 * index / (count - 1) : 0;
    return eased(within(phase, start, start + (count > 1 ? 0.6 : 1)));
}

void paintWasted(const Picture& picture, const QRectF& rect, const QColor& hue, double radius) {
    picture.canvas.fill(rect, picture.theme.tint(hue, rect.height() < 14 ? 0.1 : 0.05), radius);
    picture.canvas.hatch(rect.adjusted(1, 1, -1, -1), picture.theme.waste);
    if (rect.width() > 6)
        picture.canvas.frame(rect, picture.theme.tint(hue, 0.45), radius);
}

void paintL2Sector(const Picture& picture, int index, int sector, bool arrived) {
    const LowerLine& line = picture.model.l2Lines[index];
    const LineOutcome& outcome = *line.outcome;
    const QRectF cell = picture.layout.l2Sector(index, sector);
    const bool roomy = !picture.layout.l2InColumns;
    const double radius = roomy ? picture.layout.lower.radius() : 2;
    const bool asked = hasSector(outcome.l2.asked, sector);
    const bool extra =
        !asked && hasSector(outcome.dramRead, sector) && picture.progress.fromDram >= 1;
    if (!arrived || (!asked && !extra)) {
        picture.canvas.fill(cell, picture.theme.inset, radius);
        return;
    }
    const QColor hue = picture.hue(line.pass);
    const int wanted = asked ? wantedBytesOf(outcome, sector) : 0;
    if (wanted < kSectorBytes)
        paintWasted(picture, cell, extra || !roomy ? picture.theme.faint : hue, radius);
    if (wanted > 0) {
        const double inset = roomy && wanted < kSectorBytes ? (cell.height() >= 20 ? 2.5 : 1.5) : 0;
        QRectF share = cell.adjusted(inset, inset, -inset, -inset);
        share.setWidth(
            std::max(std::min(3.0, share.width()), share.width() * wanted / kSectorBytes));
        picture.canvas.fill(share, hue, roomy ? 3 : 1.5);
        if (roomy)
            picture.canvas.fittedLabel(share, bytesText(wanted), {10, QFont::DemiBold},
                                       picture.theme.textOn(hue));
    }
    const ByteRange bytes{picture.step.request.space, outcome.address + sector * kSectorBytes,
                          kSectorBytes};
    const QString note = extra ? "Nobody asked for it: DRAM sent it with its neighbour."
                         : hasSector(outcome.l2.hit, sector) ? "A hit in L2."
                                                             : "A miss in L2.";
    picture.context.addRegion(
        {cell, HitRegion::Kind::Sector, {.memory = bytes}, outcome.l2.fetchedBy, note});
}

void highlightL2Line(const Picture& picture, int index) {
    const std::optional<ByteRange>& memory = picture.context.input.selection.memory;
    const LineOutcome& outcome = *picture.model.l2Lines[index].outcome;
    QRectF selected;
    for (int sector = 0; memory && sector < kSectorsPerLine; ++sector) {
        if (memory->overlaps({picture.step.request.space, outcome.address + sector * kSectorBytes,
                              kSectorBytes}))
            selected |= picture.layout.l2Sector(index, sector);
    }
    if (!selected.isEmpty())
        picture.context.highlight(selected, 3);
}

void paintSectorCounts(const Picture& picture, const QRectF& beside, int hits, int misses) {
    const Theme& theme = picture.theme;
    const bool writes = picture.step.request.op == Op::Store &&
                        picture.step.outcome.tally.traffic.l2ReadSectors == 0;
    const QString hitText = countOf(hits, "hit");
    const QString missText = countOf(misses, "miss");
    if (writes) {
        picture.paintFate(beside, countOf(hits + misses, "write"), theme.dirty);
    } else if (hits == 0 || misses == 0) {
        picture.paintFate(beside, hits > 0 ? hitText : missText, hits > 0 ? theme.hit : theme.miss);
    } else if (!picture.layout.l2InColumns) {
        picture.paintFate(beside, QString("%1/%2 hit").arg(hits).arg(hits + misses), theme.warning);
    } else {
        const QRectF upper = beside.adjusted(0, 0, 0, -beside.height() / 2 - 1);
        picture.paintFate(upper, hitText, theme.hit);
        picture.paintFate(upper.translated(0, beside.height() / 2 + 1), missText, theme.miss);
    }
}

void paintL2Lines(const Picture& picture) {
    const Layout& layout = picture.layout;
    int allHits = 0;
    int allMisses = 0;
    for (int index = 0; index < layout.lower.count; ++index) {
        const LowerLine& line = picture.model.l2Lines[index];
        const bool arrived = staggered(picture.progress.toL2, index, layout.lower.count) >= 1;
        for (int sector = 0; sector < kSectorsPerLine; ++sector)
            paintL2Sector(picture, index, sector, arrived);
        if (!arrived)
            continue;
        const QRectF rect = layout.l2Line(index);
        const int hits = std::popcount(line.outcome->l2.hit);
        const int misses = std::popcount(line.outcome->l2.asked) - hits;
        allHits += hits;
        allMisses += misses;
        if (!layout.l2InColumns) {
            picture.canvas.label(layout.labelBeside(rect), line.label, type::kAddress,
                                 picture.theme.muted, Qt::AlignRight);
            paintSectorCounts(picture, rect, hits, misses);
        } else if (picture.step.request.op != Op::Store) {
            const double width = misses > 0 ? rect.width() : std::min(4.0, rect.width());
            picture.canvas.fill({rect.center().x() - width / 2, rect.bottom() + 2, width, 4},
                                misses > 0 ? picture.theme.miss : picture.theme.hit, 2);
        }
    }
    if (layout.l2InColumns && allHits + allMisses > 0) {
        picture.canvas.label(layout.labelBeside(layout.l2Line(0)), "sector", type::kSmall,
                             picture.theme.muted, Qt::AlignRight);
        paintSectorCounts(picture, layout.lower.rect, allHits, allMisses);
    }
    for (int index = 0; index < layout.lower.count; ++index)
        highlightL2Line(picture, index);
}

struct DramShare {
    int pass = 0;
    int wantedBytes = 0;
};

/// The wanted bytes among those that DRAM moves, by the pass that wants them.
std::vector<DramShare> dramSharesOf(const Picture& picture) {
    std::vector<DramShare> shares;

    for (const Row& row : picture.model.rows) {
        if (row.line < 0 || row.revisits)
            continue;
        const LineOutcome& line = picture.step.outcome.lines[row.line];
        const SectorMask moved = picture.step.outcome.path == Path::Uncached
                                     ? line.dramRead | line.dramWritten
                                     : line.dramRead & line.l2.asked;
        int wanted = 0;
        for (int sector = 0; sector < kSectorsPerLine; ++sector)
            wanted += hasSector(moved, sector) ? wantedBytesOf(line, sector) : 0;
        if (wanted > 0)
            shares.push_back({row.pass, wanted});
    }
    return shares;
}

void paintDramBar(const Picture& picture, std::uint64_t ownBytes, std::uint64_t evictedBytes) {
    const Theme& theme = picture.theme;
    const QRectF bar = picture.layout.dramBar();
    const double grown = eased(within(picture.progress.toDram, 0.45, 1));
    picture.canvas.fill(bar, theme.inset, 4);
    if (grown <= 0)
        return;
    const double perByte = bar.width() * grown / static_cast<double>(ownBytes + evictedBytes);
    paintWasted(picture, {bar.left(), bar.top(), ownBytes * perByte, bar.height()}, theme.faint, 4);
    picture.canvas.fill(
        {bar.left() + ownBytes * perByte, bar.top(), evictedBytes * perByte, bar.height()},
        theme.dirty, 4);
    std::uint64_t wanted = 0;
    for (const DramShare& share : dramSharesOf(picture)) {
        const double width = share.wantedBytes * perByte;
        const double gap = width > 8 ? 1.5 : 0;
        picture.canvas.fill({bar.left() + wanted * perByte, bar.top(), width - gap, bar.height()},
                            picture.hue(width < 2 ? 0 : share.pass), width > 8 ? 4 : 0);
        wanted += share.wantedBytes;
    }
    if (grown < 1)
        return;

    QRectF line(bar.left(), bar.bottom() + 2, bar.width(), 15);
    QStringList others;
    if (ownBytes > wanted)
        others.append(bytesText(ownBytes - wanted) + " moved with them, unused");
    if (evictedBytes > 0)
        others.append(bytesText(evictedBytes) + " written back");
    if (ownBytes > 0)
        line.setLeft(
            line.left() +
            picture.canvas.label(line, bytesText(wanted) + " wanted", type::kLabel, theme.text) +
            12);
    picture.canvas.label(line, others.join(" · "), type::kSmall, theme.muted, Qt::AlignRight);
    picture.canvas.label(picture.layout.fateBeside(bar), bytesText(ownBytes + evictedBytes),
                         type::kStrong, theme.text, Qt::AlignHCenter);
}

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

void paintVictims(const Picture& picture, const QRectF& strip, const std::vector<Victim>& victims) {
    if (victims.empty())
        return;
    const Theme& theme = picture.theme;
    const double roomForMore = widthOf("+000 more", type::kSmall) + 2;
    const QRectF line(strip.left(), strip.bottom() - 17, strip.width(), 17);
    double x = line.left() + picture.canvas.label(line, "evicts", type::kLabel, theme.muted) + 8;
    for (std::size_t index = 0; index < victims.size(); ++index) {
        const Eviction& eviction = victims[index].eviction;
        const bool dirty = eviction.writtenBack != 0;
        const QString text = victims[index].label + (dirty ? " · written back" : "");
        const QRectF chip(x, line.top(), widthOf(text, type::kLabel) + 16, line.height());
        if (chip.right() > line.right() - (index + 1 < victims.size() ? roomForMore : 0)) {
            picture.canvas.label({x, line.top(), roomForMore, line.height()},
                                 QString("+%1 more").arg(victims.size() - index), type::kSmall,
                                 theme.muted);
            return;
        }
        picture.canvas.pill(chip, text, dirty ? theme.dirty : theme.muted);
        picture.context.addRegion({chip,
                                   HitRegion::Kind::CachedLine,
                                   {.memory = victims[index].bytes},
                                   eviction.fetchedBy,
                                   "Evicted by this request."});
        x = chip.right() + 4;
    }
}

void paintL2Card(const Picture& picture) {
    const Layout& layout = picture.layout;
    const Model& model = picture.model;
    picture.canvas.card(layout.secondCard);

    picture.paintTitle(layout.secondCard, "L2",
                       bytesText(picture.context.run().machine.gpu->l2Bytes),
                       model.l2Lines.empty() ? QRectF() : layout.lower.rect);
    if (model.l2Lines.empty() && picture.progress.toL2 > 0) {
        const bool writtenBack = picture.step.outcome.tally.traffic.l2WriteSectors > 0;
        picture.canvas.label(layout.lower.rect.translated(0, -2),
                             writtenBack ? "Takes only what the evictions write back."
                                         : "Not asked: the request ends above.",
                             type::kBody, picture.theme.muted);
    }
    paintL2Lines(picture);
    if (picture.progress.toL2 < 1)
        return;
    if (layout.l2Note.height() > 0) {
        picture.canvas.label(layout.l2Note.translated(0, 2),
                             layout.l2InColumns && !layout.narrow
                                 ? "A column for each line. " + model.l2Note
                                 : model.l2Note,
                             type::kSmall, picture.theme.muted);
    }
    paintVictims(picture, layout.l2Victims, model.l2Victims);
}

void paintDramCard(const Picture& picture) {
    const QRectF card = picture.layout.dramCard;
    const Traffic& traffic = picture.step.outcome.tally.traffic;
    picture.canvas.card(card);
    picture.paintTitle(card, "DRAM",
                       QString("%1 GB/s").arg(picture.context.run().machine.gpu->dramGbPerSecond));
    const std::uint64_t read = traffic.dramReadSectors * kSectorBytes;
    const std::uint64_t written = traffic.dramWriteSectors * kSectorBytes;
    if (read + written > 0) {
        const bool uncached = picture.step.outcome.path == Path::Uncached;
        paintDramBar(picture, uncached ? read + written : read, uncached ? 0 : written);
    } else if (picture.progress.toDram > 0) {
        const bool written = picture.step.request.op == Op::Store;
        picture.canvas.label({picture.layout.columns.left(), card.top(),
                              picture.layout.columns.width(), card.height()},
                             written ? "Not reached until the written sectors are evicted."
                                     : "Not reached.",
                             type::kBody, picture.theme.muted);
    }
}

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
