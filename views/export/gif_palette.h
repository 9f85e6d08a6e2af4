#pragma once

#include <QImage>

#include <cstdint>
#include <functional>
#include <vector>

namespace warpscope {

/// One palette for a whole animation. A colour always gets the same entry and nothing is dithered,
/// so whatever stands still in the scene stands still in the GIF.
class GifPalette {
public:
    /// Looks at one sample at a time. Colours that cover much of them are kept exactly.
    GifPalette(std::size_t sampleCount, const std::function<QImage(std::size_t)>& sample);

    /// Red, green and blue of each entry. One of GIF's 256 is left to mark unchanged pixels.
    const std::vector<std::uint8_t>& bytes() const { return bytes_; }
    /// An entry for each pixel of an opaque 32-bit image.
    std::vector<std::uint8_t> indexed(const QImage& image);

private:
    std::uint8_t nearest(QRgb colour) const;

    std::vector<std::uint8_t> bytes_;
    std::vector<std::uint8_t> entries_; ///< For all 2^24 colours, filled as they are met.
};

} // namespace warpscope
