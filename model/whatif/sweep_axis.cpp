// Reading and suggesting the axes of a sweep.

#include "model/gpu/gpu_catalogue.h"
#include "model/whatif/sweep.h"

#include "model/base/paths.h"
#include "model/base/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace warpscope {
namespace {

constexpr std::uint64_t kMaxSuggestedValues = 65;
constexpr std::int64_t kLargestAxisValue = std::int64_t{1} << 48;

std::optional<std::int64_t> axisInteger(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool whole = error == std::errc() && end == text.data() + text.size();
    return whole ? std::optional(value) : std::nullopt;
}

std::string axisWord(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

/// "1..32", "0..64:8" or "1..1024:x2"
void appendRange(std::vector<std::string>& values, const std::string& range) {
    const std::size_t dots = range.find("..");
    const std::size_t colon = std::min(range.find(':', dots), range.size());
    const std::string stride = colon < range.size() ? axisWord(range.substr(colon + 1)) : "1";
    const bool geometric = stride.starts_with('x');
    const auto first = axisInteger(axisWord(range.substr(0, dots)));
    const auto last = axisInteger(axisWord(range.substr(dots + 2, colon - dots - 2)));
    const auto step = axisInteger(stride.substr(geometric ? 1 : 0));
    if (!first || !last || !step || *step < (geometric ? 2 : 1) || (geometric && *first < 1) ||
        *first > *last) {
        throw InputError(fmt::format("cannot read the range '{}': write it from low to high, as "
                                     "1..32, 0..64:8 or 1..1024:x2",
                                     clipped(range, 40)));
    }
    if (*first < -kLargestAxisValue || std::max(*last, *step) > kLargestAxisValue)
        throw InputError(fmt::format("the numbers of the range '{}' are too large", range));
    for (std::int64_t value = *first; value <= *last && values.size() <= kMaxSweepPoints;) {
        values.push_back(std::to_string(value));
        if (geometric && value > *last / *step)
            break;
        value = geometric ? value * *step : value + *step;
    }
}

std::string parameterRange(const Parameter& parameter) {
    const auto span = static_cast<std::uint64_t>(parameter.high - parameter.low);
    std::string range = fmt::format("{}={}..{}", parameter.name, parameter.low, parameter.high);
    if (span < kMaxSuggestedValues)
        return range;
    if (parameter.low > 0 && parameter.high / parameter.low >= 16)
        return range + ":x2";
    return fmt::format("{}:{}", range, std::bit_ceil(span / (kMaxSuggestedValues / 2)));
}

std::string blockShapes(const Dim3& block) {
    if (block.y == 1)
        return "block=32..1024:x2";
    std::vector<std::string> shapes;
    for (std::uint64_t x = 1; x <= block.count(); x *= 2) {
        if (block.count() % x == 0)
            shapes.push_back(fmt::format("{}x{}", x, block.count() / x));
    }
    return fmt::format("block={}", fmt::join(shapes, ","));
}

} // namespace

bool SweepAxis::numeric() const {
    return name != "arch" &&
           std::all_of(values.begin(), values.end(),
                       [](const std::string& value) { return axisInteger(value).has_value(); });
}

SweepAxis parseAxis(std::string_view text) {
    const std::size_t equals = text.find('=');
    SweepAxis axis{axisWord(text.substr(0, equals)), {}};
    if (equals == std::string_view::npos || axis.name.empty()) {
        throw InputError(fmt::format("cannot read '{}': write NAME=VALUES, such as stride=1..32 or "
                                     "arch=sm_20,sm_90",
                                     clipped(text, 40)));
    }
    if (axis.name == "arch" && axisWord(text.substr(equals + 1)) == "all")
        return everyGpu();
    for (std::size_t start = equals + 1; start <= text.size();) {
        const std::size_t comma = std::min(text.find(',', start), text.size());
        const std::string value = axisWord(text.substr(start, comma - start));
        if (value.empty())
            throw InputError(fmt::format("a value of '{}' is missing", clipped(axis.name, 40)));
        if (value.find("..") != std::string::npos && axis.name != "arch")
            appendRange(axis.values, value);
        else
            axis.values.push_back(value);
        start = comma + 1;
    }
    return axis;
}

SweepAxis everyGpu() {
    SweepAxis axis{"arch", {}};
    for (const auto& gpu : builtInGpus()) {
        if (gpu->arch.starts_with("sm_"))
            axis.values.push_back(gpu->arch);
    }
    return axis;
}

std::vector<TextbookSweep> textbookSweeps() {
    const auto reading = [](const char* index, const char* parameter) {
        return Scenario{fmt::format("a[{}];\n//@ param {}\n//@ block 256\n", index, parameter)};
    };
    return {{"Offset", reading("tid + offset", "offset = 1 in 0..32"), "offset=0..32"},
            {"Stride", reading("tid * stride", "stride = 2 in 1..32"), "stride=1..32"}};
}

std::vector<std::string> suggestedAxes(const Run& run) {
    std::vector<std::string> axes;
    for (const Parameter& parameter : run.outline.parameters)
        axes.push_back(parameterRange(parameter));
    axes.emplace_back(kContrastingGpus);
    const Gpu& gpu = *run.machine.gpu;
    if (!whyUnavailable(gpu, "dlcm"))
        axes.emplace_back("dlcm=ca,cg");
    if (!whyUnavailable(gpu, "bank-mode"))
        axes.emplace_back("bank-mode=4,8");
    if (!whyUnavailable(gpu, "l1")) {
        std::vector<int> sizes;
        for (const Split& split : offeredSplits(gpu))
            sizes.push_back(split.l1Kb);
        axes.push_back(fmt::format("l1={}", fmt::join(sizes, ",")));
    }
    if (!run.fromTrace && !run.report.launches.empty()) {
        axes.emplace_back("scheduler=clock,round-robin,greedy,random");
        axes.push_back(blockShapes(run.report.launches.front().shape.block));
        axes.emplace_back("grid=1..256:x2");
    }
    if (run.outline.compiler == Compiler::Sass && !run.outline.ptx.empty())
        axes.emplace_back("registers=24,32,40,48,64,96,128");
    if (run.outline.kernels.size() > 1 && !run.outline.hasLaunchDirectives)
        axes.push_back(fmt::format("kernel={}", fmt::join(run.outline.kernels, ",")));
    for (const ArrayInfo& array : run.report.arrays) {
        if (array.space == Space::Global)
            axes.push_back(fmt::format("cache:{}=ca,cg,cs,nc", array.name));
    }
    return axes;
}

std::string labelOf(const SweepAxis& axis, const std::string& value) {
    if (axis.name != "arch")
        return fmt::format("{} = {}", axis.name, value);
    const std::shared_ptr<const Gpu> gpu = namesGpuFile(value) ? nullptr : gpuNamed(value);
    if (!gpu)
        return utf8Of(pathFromUtf8(value).filename());
    const bool standsForGeneration = std::ranges::count(builtInGpus(), gpu) > 0;
    return fmt::format("{} ({})", standsForGeneration ? gpu->family : gpu->name, gpu->arch);
}

} // namespace warpscope
