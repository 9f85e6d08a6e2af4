// The Caches view: one SM's L1 by sets and ways, over a map of L2.

#include "model/base/wording.h"
#include "views/scenes/context.h"
#include "views/scenes/memo.h"
#include "views/scenes/naming.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace warpscope::scenes {
namespace {

constexpr double kSetLabelsWidth = 44;
constexpr double kWayLabelsHeight = 15;
/// Lines are pale, so that the rings on them stand out.
constexpr double kHeldStrength = 0.62;
constexpr double kSmallestTile = 10;
constexpr int kSampledSets = 3;
constexpr std::size_t kMostLegendKeys = 6;

/// Colours cached lines, and remembers what the colours stood for.
class LineColours {
public:
    explicit LineColours(const Context& context)
        : context_(context), arrays_(context.run(), context.step()) {}

    const ArrayFinder& arrays() const { return arrays_; }

    QColor of(const CachedLine& line, CacheLevel level) {
        const Theme& theme = context_.theme;
        const Run& run = context_.run();
        if (context_.input.options.colourBy == ColourBy::Age) {
            const auto age = static_cast<double>(context_.step().index -
                                                 std::min(context_.step().index, line.fetchedBy));
            return ageColour(std::log1p(age) /
                             std::log1p(std::max<double>(1, context_.step().index)));
        }
        int key = -1;
        if (context_.input.options.colourBy == ColourBy::Warp) {
            if (run.recording->contains(line.fetchedBy))
                key = run.recording->at(line.fetchedBy).issuer.warp;
        } else {
            const ByteRange bytes = cachedBytes(line.address, level);
            std::optional<ArrayPlace> place = arrays_.find(bytes.space, bytes.address);
            if (!place)
                place = arrays_.find(bytes.space, bytes.address + kLineBytes - 1);
            key = place ? place->array : -1;
        }
        return keys_
            .try_emplace(key, key < 0 ? theme.outline : theme.tint(theme.group(key), kHeldStrength))
            .first->second;
    }

    std::vector<LegendEntry> legend() const {
        const ColourBy by = context_.input.options.colourBy;
        if (by == ColourBy::Age)
            return {{"just fetched", ageColour(0)}, {"long ago", ageColour(1)}};
        std::vector<LegendEntry> entries;
        for (const auto& [key, colour] : keys_) {
            if (entries.size() < kMostLegendKeys)
                entries.push_back({key < 0 ? QString("other")
                                   : by == ColourBy::Warp
                                       ? QString("warp %1").arg(key)
                                       : qt(context_.run().report.arrays[key].name).left(16),
                                   colour});
        }
        return entries;
    }

private:
    QColor ageColour(double age) const {
        return context_.theme.tint(context_.theme.accent, 0.8 - 0.55 * std::round(age * 8) / 8);
    }

    const Context& context_;
    ArrayFinder arrays_;
    std::map<int, QColor> keys_;
};

HitRegion regionOf(const CachedLine& line, CacheLevel level, const QString& place) {
    if (line.valid == 0)
        return {{}, HitRegion::Kind::Link, {}, {}, place + ": empty"};
    const QString dirty =
        line.dirty != 0 ? QString(", %1 to write back").arg(countSectors(line.dirty)) : QString();
    return {
        {},
        HitRegion::Kind::CachedLine,
        {.memory = cachedBytes(line.address, level)},
        line.fetchedBy,
        QString("%1: %2 held%3.").arg(place, countOf(countSectors(line.valid), "sector"), dirty)};
}

/// Whichever of sets and ways are more run across, and wrap. A group of rows is then one set's
/// ways, or all the ways of a stretch of sets.
struct WayGrid {
    CacheShape shape;
    bool setsAcross = false;
    int columns = 1;
    int rowsPerGroup = 1;
    int rows = 1;
    QRectF rect;

    explicit WayGrid(const CacheShape& cache)
        : shape(cache), setsAcross(cache.sets > 8 && cache.sets > cache.ways) {
        const int along = std::max(1, setsAcross ? shape.sets : shape.ways);
        const int lines = shape.sets * shape.ways;
        columns = std::min(along, lines <= 384 ? 32 : lines <= 1024 ? 64 : 96);
        const int wraps = (along + columns - 1) / columns;
        rowsPerGroup = setsAcross ? shape.ways : wraps;
        rows = rowsPerGroup * (setsAcross ? wraps : shape.sets);
    }

    double preferredHeight() const { return std::min(rows * 30.0, 140.0 + rows * 3); }
    bool namesWays() const { return setsAcross && rows == rowsPerGroup; }

    QRectF cell(int set, int way) const {
        const QSizeF size(rect.width() / columns, rect.height() / rows);
        const int column = (setsAcross ? set : way) % columns;
        const int row =
            setsAcross ? set / columns * rowsPerGroup + way : set * rowsPerGroup + way / columns;
        return {rect.topLeft() + QPointF(column * size.width(), row * size.height()), size};
    }

    /// The set and the way, which may lie past the last.
    std::pair<int, int> placeAt(int column, int row) const {
        const int group = row / rowsPerGroup;
        return setsAcross ? std::pair(group * columns + column, row % rowsPerGroup)
                          : std::pair(group, row % rowsPerGroup * columns + column);
    }
};

void paintWayAxes(const Context& context, const WayGrid& grid) {
    const QRectF first = grid.cell(0, 0);
    const auto across =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(24 / first.width()))));
    const QRectF corner(grid.rect.left() - kSetLabelsWidth, grid.rect.top() - kWayLabelsHeight,
                        kSetLabelsWidth - 8, kWayLabelsHeight - 3);
    context.canvas.label(corner, grid.setsAcross ? "set" : "way", type::kSmall, context.theme.faint,
                         Qt::AlignRight);
    for (int column = 0; column < grid.columns; column += across) {
        const double middle = first.center().x() + column * first.width();
        context.canvas.label({middle - 14, corner.top(), 28, corner.height()},
                             QString::number(column), type::kSmall, context.theme.faint,
                             Qt::AlignHCenter);
    }
    const int rowsEach = grid.namesWays() ? 1 : grid.rowsPerGroup;
    const double pitch = first.height() * rowsEach;
    for (int label = 0; label < grid.rows / rowsEach;
         label += static_cast<int>(std::ceil(13 / pitch))) {
        const auto [set, way] = grid.placeAt(0, label * rowsEach);
        context.canvas.label(
            {corner.left() - 10, grid.rect.top() + label * pitch, corner.width() + 10, pitch},
            grid.namesWays() ? QString("way %1").arg(way) : QString("set %1").arg(set),
            type::kSmall, context.theme.muted, Qt::AlignRight);
    }
}

/// The cells that wrapping leaves over.
void blankUnusedCells(const Context& context, const WayGrid& grid) {
    for (int set = grid.setsAcross ? grid.shape.sets - 1 : 0; set < grid.shape.sets; ++set) {
        const QRectF last = grid.cell(set, grid.shape.ways - 1);
        const double top = grid.setsAcross ? grid.cell(set, 0).top() : last.top();
        if (last.right() < grid.rect.right() - 1)
            context.canvas.fill(
                {QPointF(last.right(), top), QPointF(grid.rect.right(), last.bottom())},
                context.theme.surface);
    }
}

void paintCachedLine(const Context& context, CellFiller& filler, const QRectF& cell,
                     const CachedLine& line, const QColor& colour, const QString& label) {
    if (line.valid == kWholeLine || cell.width() < 8) {
        filler.fill(cell, colour);
    } else {
        const double width = cell.width() / kSectorsPerLine;
        for (int sector = 0; sector < kSectorsPerLine; ++sector) {
            filler.fill({cell.left() + sector * width, cell.top(), width, cell.height()},
                        (line.valid >> sector & 1) != 0 ? colour : context.theme.tint(colour, 0.3));
        }
    }
    if (label.isEmpty() && line.dirty == 0)
        return;
    filler.flush();
    const QColor ink = line.valid == kWholeLine ? context.theme.textOn(colour) : context.theme.text;
    if (!label.isEmpty())
        context.canvas.fittedLabel(cell, label, type::kAddress, ink);
    if (line.dirty != 0 && cell.height() >= 4) {
        const QPointF centre = label.isEmpty() ? cell.center() : cell.topRight() + QPointF(-5, 5);
        const double half = cell.width() >= 10 ? 1.8 : 1;
        context.canvas.fill({centre.x() - half, centre.y() - half, 2 * half, 2 * half}, ink);
    }
}

void paintCellGaps(const Context& context, const QRectF& rect, int columns, int rows,
                   int rowsPerGroup) {
    const QSizeF cell(rect.width() / columns, rect.height() / rows);
    const double gap = std::min(cell.width(), cell.height()) >= 14 ? 2 : 1;
    for (int column = 1; cell.width() >= 4 && column < columns; ++column) {
        const double x = rect.left() + column * cell.width();
        context.canvas.line({x, rect.top()}, {x, rect.bottom()}, context.theme.surface, gap);
    }
    for (int row = 1; row < rows; ++row) {
        const bool apart = rowsPerGroup > 1 && row % rowsPerGroup == 0;
        const double y = rect.top() + row * cell.height();
        if (apart || cell.height() >= 4)
            context.canvas.line({rect.left(), y}, {rect.right(), y}, context.theme.surface,
                                apart ? 3 : gap);
    }
}

void paintRing(const Context& context, const QRectF& cell, const Lookup& lookup) {
    const bool hit = lookup.hit == lookup.asked;
    context.canvas.frame(cell.adjusted(0.5, 0.5, -0.5, -0.5), context.theme.surface, 2, 1.5);
    context.canvas.frame(cell.adjusted(-0.8, -0.8, 0.8, 0.8),
                         hit ? context.theme.hit : context.theme.miss, hit ? 6 : 0, 2.2);
}

bool opensLaterLaunch(const Context& context) {
    const Recording& recording = *context.run().recording;
    const Step& step = context.step();
    return step.index > recording.first() &&
           recording.at(step.index - 1).launch != step.record.launch;
}

void paintL1(const Context& context, const QRectF& card, LineColours& colours) {
    const Hierarchy* caches = context.input.caches;
    const Step& step = context.step();
    const CacheLevel level = firstLevelOf(step);
    const int sm = context.input.options.sm.value_or(step.record.issuer.sm);
    WayGrid grid(caches->shapeOf(level));
    const QString title = QString("%1 of SM %2").arg(levelText(level)).arg(sm);
    if (grid.shape.sets == 0) {
        context.hint(context.titledCard(card, title, {}), "This GPU has no L1 cache.");
        return;
    }
    std::vector<std::tuple<int, int, CachedLine>> held;
    for (int row = 0; row < grid.rows && !context.input.hideAnswer; ++row) {
        for (int column = 0; column < grid.columns; ++column) {
            const auto [set, way] = grid.placeAt(column, row);
            if (set >= grid.shape.sets || way >= grid.shape.ways)
                continue;
            if (const CachedLine line = caches->lineAt(level, sm, set, way); line.valid != 0)
                held.emplace_back(set, way, line);
        }
    }
    QString note = countOf(grid.shape.sets, "set") + " × " + countOf(grid.shape.ways, "way");
    if (!context.input.hideAnswer) {
        note += QString(" · %1 of %2 held")
                    .arg(qt(formatCount(held.size())))
                    .arg(countOf(grid.shape.sets * grid.shape.ways, "line"));
        note += opensLaterLaunch(context)             ? " · emptied by the launch"
                : step.outcome.path == Path::BypassL1 ? " · bypassed"
                                                      : "";
    }
    grid.rect =
        context.titledCard(card, title, note).adjusted(kSetLabelsWidth, kWayLabelsHeight - 3, 0, 0);
    paintWayAxes(context, grid);
    context.canvas.fill(grid.rect, context.theme.inset);
    const bool labelled = grid.cell(0, 0).width() >= 56;
    CellFiller filler(context.canvas);
    for (const auto& [set, way, line] : held) {
        paintCachedLine(context, filler, grid.cell(set, way), line, colours.of(line, level),
                        labelled ? colours.arrays().lineText(cachedBytes(line.address, level))
                                 : QString());
    }
    filler.flush();
    paintCellGaps(context, grid.rect, grid.columns, grid.rows,
                  grid.namesWays() ? 1 : grid.rowsPerGroup);
    blankUnusedCells(context, grid);
    if (context.input.hideAnswer)
        return;
    for (const LineOutcome& line : step.outcome.lines) {
        if (sm == step.record.issuer.sm && line.l1.way >= 0)
            paintRing(context, grid.cell(line.l1.set, line.l1.way), line.l1);
    }
    const std::optional<ByteRange>& selected = context.input.selection.memory;
    for (const auto& [set, way, line] : held) {
        if (selected && selected->overlaps(cachedBytes(line.address, level)))
            context.highlight(grid.cell(set, way), 2);
    }
    context.painted.grids.push_back(
        {grid.rect, grid.columns, grid.rows, [=](int column, int row) -> std::optional<HitRegion> {
             const auto [set, way] = grid.placeAt(column, row);
             if (set >= grid.shape.sets || way >= grid.shape.ways)
                 return std::nullopt;
             return regionOf(caches->lineAt(level, sm, set, way), level,
                             QString("Set %1, way %2").arg(set).arg(way));
         }});
}

/// L2's ways, set after set, in tiles that read like text.
struct TileGrid {
    int ways = 1;
    std::uint64_t capacity = 0;
    std::uint64_t firstSlot = 0;
    std::uint64_t slotsPerTile = 1;
    int columns = 1;
    int rows = 1;
    QRectF rect;

    std::optional<QRectF> cellOf(int set, int way) const {
        const std::uint64_t slot = static_cast<std::uint64_t>(set) * ways + way;
        const std::uint64_t tile = (slot - firstSlot) / slotsPerTile;
        return slot >= firstSlot && tile < static_cast<std::uint64_t>(columns) * rows
                   ? std::optional(cell(static_cast<int>(tile)))
                   : std::nullopt;
    }

    QRectF cell(int tile) const {
        const QSizeF size(rect.width() / columns, rect.height() / rows);
        const int row = tile / columns;
        return {rect.topLeft() + QPointF(tile % columns * size.width(), row * size.height()), size};
    }
};

TileGrid tileGridOf(const Context& context, const CacheShape& shape, const QRectF& room) {
    TileGrid grid{shape.ways, static_cast<std::uint64_t>(shape.sets) * shape.ways};
    const double inSight = std::max(1.0, grid.capacity / std::max(1.0, context.input.options.zoom));
    const double side =
        std::max(kSmallestTile, std::sqrt(room.width() * room.height() /
                                          std::max(inSight, std::min<double>(grid.capacity, 128))));
    grid.columns = static_cast<int>(
        std::bit_floor(static_cast<unsigned>(std::max(1.0, room.width() / side * 1.2))));
    const int mostRows =
        std::max(1, static_cast<int>(room.height() / std::min(side, kSmallestTile)));
    grid.slotsPerTile =
        std::bit_ceil(static_cast<std::uint64_t>(std::ceil(inSight / (grid.columns * mostRows))));
    const std::uint64_t slotsPerRow = grid.slotsPerTile * grid.columns;
    const std::uint64_t allRows = (grid.capacity + slotsPerRow - 1) / slotsPerRow;
    grid.rows = static_cast<int>(std::min<std::uint64_t>(allRows, mostRows));
    grid.rect = room;

    std::uint64_t focusRow = 0;
    for (const LineOutcome& line : context.step().outcome.lines) {
        if (line.l2.way >= 0 && focusRow == 0)
            focusRow =
                (static_cast<std::uint64_t>(line.l2.set) * shape.ways + line.l2.way) / slotsPerRow;
    }
    context.painted.pan = {0, context.input.options.pan.y()};
    context.painted.panArea = room;
    grid.firstSlot = slotsPerRow * pannedStart(focusRow / grid.rows * grid.rows, grid.rows, allRows,
                                               context.painted.pan.ry());
    return grid;
}

/// A set fills from its first way on, and L2 drops no line. So the held ways among some are found
/// by bisection, and the last of them stands for the others.
void addWays(L2Tile& tile, const Hierarchy& caches, int set, int firstWay, int endWay) {
    int held = firstWay;
    CachedLine last;
    for (int probe = firstWay, end = endWay; held < end;
         probe = held == firstWay + 1 && end == endWay ? end - 1 : (held + end) / 2) {
        const CachedLine line = caches.lineAt(CacheLevel::L2, 0, set, probe);
        if (line.valid == 0) {
            end = probe;
        } else {
            held = probe + 1;
            last = line;
        }
    }
    if (held > firstWay && (tile.lines == 0 || last.fetchedBy > tile.sample.fetchedBy))
        tile.sample = last;
    tile.lines += held - firstWay;
}

/// Sets fill evenly, so a few that hold lines tell how full a large tile is.
L2Tile tileAt(const Hierarchy& caches, const TileGrid& grid, int index) {
    L2Tile tile;
    const std::uint64_t first = grid.firstSlot + index * grid.slotsPerTile;
    const std::uint64_t end = std::min(grid.capacity, first + grid.slotsPerTile);
    std::uint64_t slot = first;
    for (int held = 0; slot < end && held < kSampledSets;) {
        const std::uint32_t before = tile.lines;
        const auto way = static_cast<int>(slot % grid.ways);
        const auto count = static_cast<int>(std::min<std::uint64_t>(grid.ways - way, end - slot));
        addWays(tile, caches, static_cast<int>(slot / grid.ways), way, way + count);
        slot += count;
        held += tile.lines > before ? 1 : 0;
    }
    if (slot < end)
        tile.lines = static_cast<std::uint32_t>(tile.lines * (end - first) / (slot - first));
    return tile;
}

void paintTiles(const Context& context, const TileGrid& grid, LineColours& colours) {
    L2Map& map = context.memo.l2;
    const std::tuple subject(context.step().index, grid.firstSlot, grid.slotsPerTile,
                             grid.columns * grid.rows);
    if (std::exchange(map.subject, subject) != subject) {
        map.tiles.clear();
        for (int index = 0; index < grid.columns * grid.rows; ++index)
            map.tiles.push_back(tileAt(*context.input.caches, grid, index));
    }
    CellFiller filler(context.canvas);
    for (int index = 0; index < grid.columns * grid.rows; ++index) {
        const L2Tile& tile = map.tiles[index];
        if (tile.lines == 0)
            continue;
        const QColor colour = colours.of(tile.sample, CacheLevel::L2);
        const QRectF cell = grid.cell(index);
        if (grid.slotsPerTile > 1)
            filler.fill(cell,
                        context.theme.tint(colour, 0.55 + 0.45 * tile.lines / grid.slotsPerTile));
        else
            paintCachedLine(context, filler, cell, tile.sample, colour,
                            cell.width() >= 56 ? colours.arrays().lineText(cachedBytes(
                                                     tile.sample.address, CacheLevel::L2))
                                               : QString());
    }
}

void paintL2(const Context& context, const QRectF& card, LineColours& colours) {
    const Hierarchy* caches = context.input.caches;
    const CacheShape shape = caches->shapeOf(CacheLevel::L2);
    if (shape.sets == 0) {
        context.hint(context.titledCard(card, "L2", {}),
                     "This GPU has no L2: every request goes to DRAM.");
        return;
    }
    const TileGrid grid =
        tileGridOf(context, shape, card.adjusted(kCardPadding, 38, -kCardPadding, -12));
    const std::uint64_t nominal = context.run().machine.gpu->l2Bytes;
    QString note = bytesText(nominal);
    if (const std::uint64_t usable = grid.capacity * kLineBytes; usable < nominal * 9 / 10)
        note += ", holding " + bytesText(usable);
    note += " · a cell is " + (grid.slotsPerTile > 1
                                   ? countOf(grid.slotsPerTile, "line") + ", paler if part empty"
                                   : QString("a line, %1 to a set").arg(grid.ways));
    context.titledCard(card, "L2", note + (opensLaterLaunch(context) ? " · kept" : ""));
    context.canvas.fill(grid.rect, context.theme.inset);
    if (!context.input.hideAnswer)
        paintTiles(context, grid, colours);
    const std::uint64_t usedTiles =
        (grid.capacity - grid.firstSlot + grid.slotsPerTile - 1) / grid.slotsPerTile;
    if (const int tiles = grid.columns * grid.rows; usedTiles < static_cast<std::uint64_t>(tiles))
        context.canvas.fill(grid.cell(static_cast<int>(usedTiles)) | grid.cell(tiles - 1),
                            context.theme.surface);
    paintCellGaps(context, grid.rect, grid.columns, grid.rows, 1);
    for (int column = grid.ways;
         grid.slotsPerTile == 1 && grid.columns % grid.ways == 0 && column < grid.columns;
         column += grid.ways) {
        const QPointF top = grid.cell(column).topLeft();
        context.canvas.line(top, {top.x(), grid.rect.bottom()}, context.theme.surface, 5);
    }
    if (context.input.hideAnswer)
        return;
    for (const LineOutcome& line : context.step().outcome.lines) {
        if (const std::optional<QRectF> cell =
                line.l2.way >= 0 ? grid.cellOf(line.l2.set, line.l2.way) : std::nullopt)
            paintRing(context, *cell, line.l2);
    }
    if (const std::optional<ByteRange>& selected = context.input.selection.memory;
        selected && selected->space != Space::Shared) {
        const std::uint64_t address =
            lineOf(selected->address) + (selected->space == Space::Constant ? kConstantWindow : 0);
        const int set = caches->setOf(CacheLevel::L2, address);
        for (int way = 0; way < shape.ways; ++way) {
            const CachedLine line = caches->lineAt(CacheLevel::L2, 0, set, way);
            if (const std::optional<QRectF> cell = grid.cellOf(set, way);
                cell && line.valid != 0 && line.address == address)
                context.highlight(*cell, 2);
        }
    }
    context.painted.grids.push_back(
        {grid.rect, grid.columns, grid.rows, [=](int column, int row) {
             const int index = row * grid.columns + column;
             const L2Tile tile = tileAt(*caches, grid, index);
             const QString set =
                 QString("L2 set %1").arg((grid.firstSlot + index * grid.slotsPerTile) / grid.ways);
             return regionOf(tile.sample, CacheLevel::L2,
                             tile.lines > 1 ? set + " on, one of several lines" : set);
         }});
}

std::vector<Flex> cacheCardsOf(const SceneInput& input, const SceneStyle& style) {
    constexpr double kChrome = 50;
    const CacheShape l1 = input.caches->shapeOf(firstLevelOf(*input.step));
    const double rows = l1.sets > 0 ? WayGrid(l1).preferredHeight() + kWayLabelsHeight : 40;
    const bool hasL2 = input.caches->shapeOf(CacheLevel::L2).sets > 0;
    const double legend = style.legend ? kLegendHeight + 4 : 0;
    return {{kChrome + rows * 0.7, kChrome + rows, kChrome + rows * 1.5, 1},
            {kCardGap, kCardGap, kCardGap},
            hasL2 ? Flex{kChrome + 70, kChrome + 160, kChrome + 260, 1} : Flex{90, 90, 90, 1},
            {legend, legend, legend}};
}

} // namespace

void paintCaches(const Context& context, const QRectF& area) {
    const std::vector<double> heights =
        distribute(cacheCardsOf(context.input, context.style), area.height());
    LineColours colours(context);
    paintL1(context, {area.topLeft(), QSizeF(area.width(), heights[0])}, colours);
    paintL2(context, {area.left(), area.top() + heights[0] + heights[1], area.width(), heights[2]},
            colours);
    if (!context.style.legend || context.input.hideAnswer)
        return;
    std::vector<LegendEntry> legend = colours.legend();
    legend.push_back({"hit now", context.theme.hit, LegendEntry::Mark::Frame});
    legend.push_back({"missed now", context.theme.miss, LegendEntry::Mark::Frame});
    legend.push_back({"line not yet written back", context.theme.muted, LegendEntry::Mark::Dot});
    paintLegend(context,
                {area.left() + 4, area.bottom() - kLegendHeight, area.width() - 8, kLegendHeight},
                legend);
}

double cachesHeight(const SceneInput& input, const SceneStyle& style, double /*width*/) {
    double height = 0;
    for (const Flex& part : cacheCardsOf(input, style))
        height += part.preferred;
    return height;
}

} // namespace warpscope::scenes
