#include "views/export/gif_file.h"

#include "views/export/frame_plan.h"
#include "views/export/gif_palette.h"

#include <cgif.h>

#include <utility>

namespace warpscope {
namespace {

constexpr std::size_t kPaletteSamples = 24;
constexpr int kLongestGifDelay = 30'000;

class GifEncoder {
public:
    GifEncoder(OutputFile& file, QSize size, std::vector<std::uint8_t> palette)
        : file_(file), palette_(std::move(palette)) {
        CGIF_Config config{};
        config.pGlobalPalette = palette_.data();
        config.numGlobalPaletteEntries = static_cast<std::uint16_t>(palette_.size() / 3);
        config.attrFlags = CGIF_ATTR_IS_ANIMATED;
        config.numLoops = CGIF_INFINITE_LOOP;
        config.width = static_cast<std::uint16_t>(size.width());
        config.height = static_cast<std::uint16_t>(size.height());
        config.pWriteFn = &GifEncoder::write;
        config.pContext = this;
        gif_.reset(cgif_newgif(&config));
        check(gif_ != nullptr);
    }

    /// A frame is held back until the next differs from it, so that a pause is one frame.
    void add(std::vector<std::uint8_t> pixels, int hundredths) {
        if (pixels != held_ || heldHundredths_ > kLongestGifDelay) {
            flush();
            held_ = std::move(pixels);
        }
        heldHundredths_ += hundredths;
    }

    void finish() {
        flush();
        check(cgif_close(gif_.release()) == CGIF_OK);
    }

private:
    /// No exception may pass through the C library.
    static int write(void* context, const std::uint8_t* bytes, std::size_t count) {
        auto& encoder = *static_cast<GifEncoder*>(context);
        try {
            if (!encoder.failure_)
                encoder.file_.write({reinterpret_cast<const char*>(bytes), count});
        } catch (const WriteError&) {
            encoder.failure_ = std::current_exception();
        }
        return 0;
    }

    void flush() {
        if (held_.empty())
            return;
        CGIF_FrameConfig frame{};
        frame.pImageData = held_.data();
        frame.genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW;
        frame.delay = static_cast<std::uint16_t>(std::exchange(heldHundredths_, 0));
        check(cgif_addframe(gif_.get(), &frame) == CGIF_OK);
    }

    void check(bool encoded) const {
        if (failure_)
            std::rethrow_exception(failure_);
        if (!encoded)
            throw ExportError("the GIF could not be encoded");
    }

    OutputFile& file_;
    std::vector<std::uint8_t> palette_;
    std::vector<std::uint8_t> held_;
    int heldHundredths_ = 0;
    std::exception_ptr failure_;
    std::unique_ptr<CGIF, decltype(&cgif_close)> gif_{nullptr, cgif_close};
};

} // namespace

void writeGif(const Sheet& sheet, OutputFile& file, const Control& control) {
    const FramePlan plan = planFrames(sheet.beats(), sheet.options());
    const std::size_t samples = std::min(kPaletteSamples, plan.frames.size());
    std::size_t painted = 0;
    const auto paint = [&](const PlannedFrame& frame) {
        control.progress(static_cast<double>(painted++) /
                         static_cast<double>(samples + plan.frames.size()));
        return sheet.image(frame.time);
    };

    GifPalette palette(samples, [&](std::size_t sample) {
        return paint(plan.frames[(sample + 1) * plan.frames.size() / samples - 1]);
    });
    GifEncoder encoder(file, sheet.pixelSize(), palette.bytes());
    int shown = 0;
    const auto hundredthsSoFar = [&] { return shown * 100 / plan.framesPerSecond; };
    for (const PlannedFrame& frame : plan.frames) {
        const int start = hundredthsSoFar();
        shown += frame.repeats;
        encoder.add(palette.indexed(paint(frame)), hundredthsSoFar() - start);
    }
    encoder.finish();
}

} // namespace warpscope
