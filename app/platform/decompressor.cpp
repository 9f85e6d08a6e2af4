#include "app/platform/decompressor.h"

#include "app/platform/compression.h"
#include "model/trace/trace_limits.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace warpscope {
namespace {

/// zlib and liblzma describe their buffers alike.
template <typename Stream, typename Step>
auto stepStream(Stream& stream, std::string_view& input, std::span<char>& output, Step step) {
    stream.next_in = reinterpret_cast<const unsigned char*>(input.data());
    stream.avail_in = static_cast<unsigned>(input.size());
    stream.next_out = reinterpret_cast<unsigned char*>(output.data());
    stream.avail_out = static_cast<unsigned>(output.size());
    const auto result = step();
    input.remove_prefix(input.size() - stream.avail_in);
    output = output.last(stream.avail_out);
    return result;
}

class GzipDecompressor final : public Decompressor {
public:
    GzipDecompressor() {
        constexpr int kGzipHeader = 16;
        if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK)
            throw std::bad_alloc();
    }
    ~GzipDecompressor() override { inflateEnd(&stream_); }

    State decompress(std::string_view& input, std::span<char>& output) override {
        if (finished_) {
            // Like gzip itself, pass over the zeros that pad a file to whole blocks.
            input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
            if (input.empty())
                return State::Finished;
            inflateReset(&stream_);
        }
        const int result =
            stepStream(stream_, input, output, [&] { return inflate(&stream_, Z_NO_FLUSH); });
        finished_ = result == Z_STREAM_END;
        if (finished_)
            return State::Finished;
        return result == Z_OK || result == Z_BUF_ERROR ? State::Unfinished : State::Damaged;
    }
    const char* name() const override { return "gzip"; }

private:
    z_stream stream_{};
    bool finished_ = false;
};

class XzDecompressor final : public Decompressor {
public:
    XzDecompressor() {
        const std::uint64_t memory = std::uint64_t{1} << kMaxDecompressorMemoryLog2;
        if (lzma_stream_decoder(&stream_, memory, LZMA_CONCATENATED) != LZMA_OK)
            throw std::bad_alloc();
    }
    ~XzDecompressor() override { lzma_end(&stream_); }

    State decompress(std::string_view& input, std::span<char>& output) override {
        const lzma_action action = input.empty() ? LZMA_FINISH : LZMA_RUN;
        switch (stepStream(stream_, input, output, [&] { return lzma_code(&stream_, action); })) {
        case LZMA_STREAM_END:
            return State::Finished;
        case LZMA_OK:
        case LZMA_BUF_ERROR:
            return State::Unfinished;
        case LZMA_MEMLIMIT_ERROR:
        case LZMA_MEM_ERROR:
            return State::TooLarge;
        default:
            return State::Damaged;
        }
    }
    const char* name() const override { return "xz"; }

private:
    lzma_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
public:
    ZstdDecompressor() {
        if (stream_ == nullptr)
            throw std::bad_alloc();
        ZSTD_DCtx_setParameter(stream_, ZSTD_d_windowLogMax, kMaxDecompressorMemoryLog2);
    }
    ~ZstdDecompressor() override { ZSTD_freeDCtx(stream_); }

    State decompress(std::string_view& input, std::span<char>& output) override {
        if (finished_ && input.empty())
            return State::Finished;
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        const std::size_t result = ZSTD_decompressStream(stream_, &to, &from);
        input.remove_prefix(from.pos);
        output = output.subspan(to.pos);
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
            return State::TooLarge;
        if (ZSTD_isError(result) != 0)
            return State::Damaged;
        finished_ = result == 0;
        return finished_ ? State::Finished : State::Unfinished;
    }
    const char* name() const override { return "zstd"; }

private:
    ZSTD_DCtx* stream_ = ZSTD_createDCtx();
    bool finished_ = false;
};

} // namespace

std::unique_ptr<Decompressor> decompressorFor(std::string_view head) {
    switch (compressionOf(head)) {
    case Compression::Gzip:
        return std::make_unique<GzipDecompressor>();
    case Compression::Xz:
        return std::make_unique<XzDecompressor>();
    case Compression::Zstd:
        return std::make_unique<ZstdDecompressor>();
    case Compression::None:
        break;
    }
    return nullptr;
}

} // namespace warpscope
