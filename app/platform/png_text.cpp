#include "app/platform/png_text.h"

#include <png.h>

#include <new>
#include <span>

namespace warpscope {
namespace {

/// The signature and the IHDR chunk, which always come first.
constexpr std::size_t kPngHeaderBytes = 8 + 25;
constexpr std::size_t kMaxPngChunkBytes = std::size_t{128} << 20;

void jumpOnPngError(png_structp png, png_const_charp /*message*/) {
    png_longjmp(png, 1);
}

void ignorePngWarning(png_structp /*png*/, png_const_charp /*message*/) {}

void takePngBytes(png_structp png, png_bytep target, std::size_t count) {
    auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (unread.copy(reinterpret_cast<char*>(target), count) < count)
        png_error(png, "cut off");
    unread.remove_prefix(count);
}

void appendPngBytes(png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

/// libpng reports an error by jumping back here, so this function owns nothing.
bool readPngChunks(png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)) != 0)
        return false;
    png_read_info(png, info);
    png_read_end(png, info);
    return true;
}

} // namespace

bool startsAsPng(std::string_view bytes) {
    return bytes.starts_with("\x89PNG\r\n\x1a\n");
}

std::string pngWithText(std::string_view png, std::string_view keyword, std::string_view text) {
    const std::string data = std::string(keyword) + '\0' + std::string(text);
    std::string result(png.substr(0, kPngHeaderBytes));
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    if (writer == nullptr)
        throw std::bad_alloc();
    png_set_write_fn(writer, &result, appendPngBytes, nullptr);
    png_write_chunk(writer, reinterpret_cast<png_const_bytep>("tEXt"),
                    reinterpret_cast<png_const_bytep>(data.data()), data.size());
    png_destroy_write_struct(&writer, nullptr);
    return result.append(png.substr(kPngHeaderBytes));
}

PngText textInPng(std::string_view png, std::string_view keyword) {
    png_structp reader =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, jumpOnPngError, ignorePngWarning);
    png_infop info = png_create_info_struct(reader);
    if (info == nullptr)
        throw std::bad_alloc();
    png_set_read_fn(reader, &png, takePngBytes);
    png_set_chunk_malloc_max(reader, kMaxPngChunkBytes);
    png_set_crc_action(reader, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // The pixels are passed over as an unknown chunk would be.
    png_set_keep_unknown_chunks(reader, PNG_HANDLE_CHUNK_NEVER,
                                reinterpret_cast<png_const_bytep>("IDAT"), 1);
    png_set_read_user_chunk_fn(reader, nullptr, [](png_structp, png_unknown_chunkp) { return 1; });

    PngText found{.damaged = !readPngChunks(reader, info)};
    png_textp texts = nullptr;
    const int count = png_get_text(reader, info, &texts, nullptr);
    for (const png_text& text : std::span(texts, count)) {
        if (text.key == keyword)
            found.text = text.text;
    }
    png_destroy_read_struct(&reader, &info, nullptr);
    return found;
}

} // namespace warpscope
