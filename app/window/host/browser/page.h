#pragma once

#include <emscripten/bind.h>

#include <functional>
#include <string>

namespace warpscope::host {

/// The object through which the page's scripts in app/web/page serve the program.
inline emscripten::val page() {
    return emscripten::val::module_property("page");
}

/// A Uint8Array that JavaScript must copy before the program runs again.
inline emscripten::val viewOf(const std::string& bytes) {
    return emscripten::val(emscripten::typed_memory_view(
        bytes.size(), reinterpret_cast<const unsigned char*>(bytes.data())));
}

/// The bytes of a Uint8Array.
inline std::string bytesIn(const emscripten::val& array) {
    std::string bytes(array["length"].as<std::size_t>(), '\0');
    viewOf(bytes).call<void>("set", array);
    return bytes;
}

/// For the page to call back, with `call(value)`. The page deletes it.
struct Callback {
    std::function<void(const emscripten::val&)> function;

    void call(const emscripten::val& value) const { function(value); }
};

} // namespace warpscope::host
