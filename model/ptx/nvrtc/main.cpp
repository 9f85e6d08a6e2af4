// warpscope-nvrtc: compiles one text with NVRTC. That library cannot be interrupted and may take
// any amount of memory, so it runs here, in a process that warpscope can limit and end.
//
// Standard input holds fields (see fields.h): the libraries to load, the compute capability, the
// source, the options and the name expressions. Lists are fields of fields.

#include "model/base/child_process.h"
#include "model/base/paths.h"
#include "model/ptx/nvrtc/fields.h"

#include <algorithm>
#include <cstring>
#include <iostream>
#include <iterator>

namespace {

using namespace warpscope;
using namespace warpscope::ptx;
using Texts = std::vector<std::string>;

/// NVRTC's C interface, declared here so that building needs no toolkit. Zero is success.
class Nvrtc {
public:
    explicit Nvrtc(const DynamicLibrary& library) : library(library) {}

    /// The newest that the GPU could run, or else the oldest.
    int nearestTarget(int capability) const {
        int count = 0;
        call("nvrtcGetNumSupportedArchs", &count);
        std::vector<int> targets(std::max(count, 1));
        call("nvrtcGetSupportedArchs", targets.data());
        std::ranges::sort(targets);
        const auto newer = std::ranges::upper_bound(targets, capability);
        return newer == targets.begin() ? *newer : *std::prev(newer);
    }

    Texts compile(const std::string& source, const Texts& options, const Texts& names) const {
        const char* const* const noHeaders = nullptr;
        void* program = nullptr;
        call("nvrtcCreateProgram", &program, source.c_str(), "stand-ins", 0, noHeaders, noHeaders);
        for (const std::string& name : names)
            call("nvrtcAddNameExpression", program, name.c_str());
        std::vector<const char*> pointers;
        for (const std::string& option : options)
            pointers.push_back(option.c_str());
        const int status = call("nvrtcCompileProgram", program, static_cast<int>(pointers.size()),
                                pointers.data());

        Texts reply(kReplyFieldCount);
        reply[kReplyStatus] = std::to_string(status);
        reply[kReplyLog] = text(program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
        reply[kReplyPtx] = text(program, "nvrtcGetPTXSize", "nvrtcGetPTX");
        for (const std::string& name : names) {
            const char* lowered = nullptr;
            if (status == 0)
                call("nvrtcGetLoweredName", program, name.c_str(), &lowered);
            reply.emplace_back(lowered ? lowered : "");
        }
        return reply;
    }

private:
    template <typename... Arguments>
    int call(const char* name, Arguments... arguments) const {
        auto* function = library.function<int(Arguments...)>(name);
        if (!function)
            throw std::runtime_error("this NVRTC is too old: CUDA 11.2 or later is needed");
        return function(arguments...);
    }

    std::string text(void* program, const char* sizeFunction, const char* textFunction) const {
        std::size_t size = 0;
        if (call(sizeFunction, program, &size) != 0)
            return {};
        std::string result(size, '\0');
        call(textFunction, program, result.data());
        result.resize(std::strlen(result.c_str()));
        return result;
    }

    DynamicLibrary library;
};

Texts serve(const Texts& request) {
    std::optional<DynamicLibrary> library;
    for (const std::string& path : splitFields(request.at(0))) {
        library.emplace(pathFromUtf8(path));
        // NVRTC looks for headers in the current folder too, where a stranger's might lie.
        std::filesystem::current_path(pathFromUtf8(path).parent_path());
    }
    const Nvrtc nvrtc(library.value());
    // A suffix, as in "90a", belongs to that very target.
    const int wanted = std::stoi(request.at(1));
    const int nearest = nvrtc.nearestTarget(wanted);
    const std::string target = nearest == wanted ? request.at(1) : std::to_string(nearest);
    const Texts names = splitFields(request.at(4));
    Texts options = splitFields(request.at(3));
    options.push_back("-arch=sm_" + target);
    Texts reply = nvrtc.compile(request.at(2), options, names);
    if (reply[kReplyStatus] != "0" && reply[kReplyLog].starts_with("ptxas")) {
        // The assembler's errors name lines of the PTX, which only a run without it gives.
        options.back() = "-arch=compute_" + target;
        reply[kReplyPtx] = nvrtc.compile(request.at(2), options, names)[kReplyPtx];
    }
    reply[kReplyTarget] = target;
    return reply;
}

} // namespace

int main(int argc, char**) {
    if (argc != 1) {
        std::cerr << "warpscope-nvrtc is run by warpscope, and takes no arguments\n";
        return 2;
    }
    try {
        useBinaryStandardStreams();
        std::ios::sync_with_stdio(false);
        const std::string input(std::istreambuf_iterator<char>(std::cin), {});
        std::cout << joinFields(serve(splitFields(input))) << std::flush;
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
