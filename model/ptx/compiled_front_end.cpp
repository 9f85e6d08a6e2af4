#include "model/ptx/compiled_front_end.h"

namespace warpscope {

bool looksLikePtx(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
        if (!text.starts_with("//") && !text.starts_with("/*"))
            return text.starts_with(".version") || text.starts_with(".target");
        const std::string_view closer = text[1] == '/' ? "\n" : "*/";
        const std::size_t end = text.find(closer, 2);
        if (end == std::string_view::npos)
            return false;
        text.remove_prefix(end + closer.size());
    }
}

bool canCompile() {
    return false;
}

Translation translateAsCompiled(const Scenario&, const Machine&, Diagnostics&, const Control&) {
    throw InputError("this build cannot run code as compiled yet");
}

} // namespace warpscope
