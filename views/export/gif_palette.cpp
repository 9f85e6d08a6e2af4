#include "views/export/gif_palette.h"

#include "views/export/export_options.h"

#include <libimagequant.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <unordered_map>

namespace warpscope {
namespace {

constexpr int kGifColours = 255;
constexpr std::uint8_t kNoGifEntry = 255;
constexpr std::size_t kExactGifColours = 48;
/// Pixels in a row of one colour that show it to be a fill rather than an edge.
constexpr std::ptrdiff_t kFlatRunPixels = 8;

struct ColourUse {
    std::uint64_t pixels = 0;
    std::uint64_t flatPixels = 0;
};
using ColourUses = std::vector<std::pair<QRgb, ColourUse>>;

/// Calls `visit(colour, length)` for each run of equal pixels.
template <typename Visit>
void forEachColourRun(const QImage& image, Visit visit) {
    const auto* pixel = reinterpret_cast<const QRgb*>(image.constBits());
    const QRgb* const end = pixel + static_cast<std::ptrdiff_t>(image.width()) * image.height();
    while (pixel != end) {
        const QRgb* const start = pixel;
        while (pixel != end && *pixel == *start)
            ++pixel;
        visit(*start & 0xffffffU, pixel - start);
    }
}

/// The colours that fill the most come first.
ColourUses countColours(std::size_t sampleCount, const std::function<QImage(std::size_t)>& sample) {
    std::unordered_map<QRgb, ColourUse> uses;
    for (std::size_t index = 0; index < sampleCount; ++index) {
        forEachColourRun(sample(index), [&](QRgb colour, std::ptrdiff_t length) {
            ColourUse& use = uses[colour];
            use.pixels += length;
            use.flatPixels += length >= kFlatRunPixels ? length : 0;
        });
    }
    ColourUses sorted(uses.begin(), uses.end());
    std::sort(sorted.begin(), sorted.end(), [](const auto& left, const auto& right) {
        return std::tie(right.second.flatPixels, left.first) <
               std::tie(left.second.flatPixels, right.first);
    });
    return sorted;
}

liq_color liqColourOf(QRgb colour) {
    return {static_cast<unsigned char>(qRed(colour)), static_cast<unsigned char>(qGreen(colour)),
            static_cast<unsigned char>(qBlue(colour)), 255};
}

/// libimagequant's choice for the colours that are not kept exactly.
std::vector<liq_color> quantized(const std::vector<liq_histogram_entry>& entries, int count) {
    const std::unique_ptr<liq_attr, void (*)(liq_attr*)> attributes(liq_attr_create(),
                                                                    liq_attr_destroy);
    liq_set_max_colors(attributes.get(), count);
    const std::unique_ptr<liq_histogram, void (*)(liq_histogram*)> histogram(
        liq_histogram_create(attributes.get()), liq_histogram_destroy);
    liq_result* result = nullptr;
    if (liq_histogram_add_colors(histogram.get(), attributes.get(), entries.data(),
                                 static_cast<int>(entries.size()), 0) != LIQ_OK ||
        liq_histogram_quantize(histogram.get(), attributes.get(), &result) != LIQ_OK)
        throw ExportError("no palette could be made for the GIF");
    const std::unique_ptr<liq_result, void (*)(liq_result*)> owner(result, liq_result_destroy);
    const liq_palette* palette = liq_get_palette(result);
    return {palette->entries, palette->entries + palette->count};
}

} // namespace

GifPalette::GifPalette(std::size_t sampleCount, const std::function<QImage(std::size_t)>& sample)
    : entries_(std::size_t{1} << 24, kNoGifEntry) {
    std::vector<liq_color> colours;
    std::vector<liq_histogram_entry> others;
    for (const auto& [colour, use] : countColours(sampleCount, sample)) {
        if (colours.size() < kExactGifColours)
            colours.push_back(liqColourOf(colour));
        else
            others.push_back({liqColourOf(colour),
                              static_cast<unsigned>(std::min<std::uint64_t>(use.pixels, 1 << 20))});
    }
    if (!others.empty()) {
        const auto rest = quantized(others, kGifColours - static_cast<int>(colours.size()));
        colours.insert(colours.end(), rest.begin(), rest.end());
    }
    for (const liq_color& colour : colours)
        bytes_.insert(bytes_.end(), {colour.r, colour.g, colour.b});
}

std::vector<std::uint8_t> GifPalette::indexed(const QImage& image) {
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(image.width()) * image.height());
    std::uint8_t* next = pixels.data();
    std::uint8_t* const entries = entries_.data();
    forEachColourRun(image, [&](QRgb colour, std::ptrdiff_t length) {
        if (entries[colour] == kNoGifEntry)
            entries[colour] = nearest(colour);
        std::memset(next, entries[colour], length);
        next += length;
    });
    return pixels;
}

std::uint8_t GifPalette::nearest(QRgb colour) const {
    const std::uint8_t* const first = bytes_.data();
    const std::uint8_t* const end = first + bytes_.size();
    const int wanted[] = {qRed(colour), qGreen(colour), qBlue(colour)};
    const std::uint8_t* best = first;
    int bestDistance = std::numeric_limits<int>::max();
    for (const std::uint8_t* entry = first; entry != end; entry += 3) {
        const int red = entry[0] - wanted[0];
        const int green = entry[1] - wanted[1];
        const int blue = entry[2] - wanted[2];
        const int distance = 3 * red * red + 4 * green * green + 2 * blue * blue;
        if (distance < bestDistance) {
            bestDistance = distance;
            best = entry;
        }
    }
    return static_cast<std::uint8_t>((best - first) / 3);
}

} // namespace warpscope
