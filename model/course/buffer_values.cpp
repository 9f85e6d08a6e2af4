#include "model/course/buffer_values.h"

#include "model/base/wording.h"
#include "model/executor/memory_image.h"
#include "model/ir/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warpscope::course {
namespace {

/// The values of one part in all the elements of a buffer.
class PartColumn {
public:
    PartColumn(const ArrayInfo& info, const ElementPart& part)
        : stride_(std::max(info.elementBytes, 1)), count_(info.bytes / stride_), part_(part) {}

    std::uint64_t count() const { return count_; }

    std::uint64_t bits(const Bytes& bytes, std::uint64_t index) const {
        std::uint64_t result = 0;
        std::memcpy(&result, &bytes[index * stride_ + part_.offsetBytes], ir::bytesOf(part_.type));
        return result;
    }

    double number(const Bytes& bytes, std::uint64_t index) const {
        const std::uint64_t raw = bits(bytes, index);
        if (ir::isFloat(part_.type))
            return ir::floatValue(part_.type, raw);
        return ir::isSigned(part_.type)
                   ? static_cast<double>(static_cast<std::int64_t>(ir::extend(part_.type, raw)))
                   : static_cast<double>(raw);
    }

    void set(Bytes& bytes, std::uint64_t index, std::uint64_t bits) const {
        std::memcpy(&bytes[index * stride_ + part_.offsetBytes], &bits, ir::bytesOf(part_.type));
    }

private:
    std::uint64_t stride_;
    std::uint64_t count_;
    const ElementPart& part_;
};

/// Replaces the values by rising ones that cover their range. Integers that differ already are left
/// alone, and a narrow type may have to repeat values.
void spreadValues(const PartColumn& column, ir::Type type, Bytes& bytes, std::uint64_t seed) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (std::uint64_t index = 0; index < column.count(); ++index) {
        const double value = column.number(bytes, index);
        low = std::isfinite(value) ? std::min(low, value) : low;
        high = std::isfinite(value) ? std::max(high, value) : high;
    }
    if (low < high && !ir::isFloat(type))
        return;
    if (low >= high) {
        low = 0;
        high = 1;
    }
    const std::uint64_t largest = std::max<std::uint64_t>(ir::kTypeBits[int(type)].mask / 2, 1);
    for (std::uint64_t index = 0; index < column.count(); ++index) {
        // Each lies somewhere in its own step, so that no formula gives one from another.
        const double jitter = 0.25 + static_cast<double>(ir::mixBits(seed + index) >> 54) / 2048;
        const double share =
            (static_cast<double>(index) + jitter) / static_cast<double>(column.count());
        column.set(bytes, index,
                   ir::isFloat(type)        ? ir::floatBits(type, std::lerp(low, high, share))
                   : type == ir::Type::Bool ? index % 2
                                            : 1 + (index + seed % 1000) % largest);
    }
}

/// The median of the magnitudes that are finite and not zero, or zero if there are none.
double medianMagnitude(const PartColumn& column, const Bytes& bytes) {
    std::vector<double> sizes;
    for (std::uint64_t index = 0; index < column.count(); ++index)
        if (const double size = std::abs(column.number(bytes, index));
            size > 0 && std::isfinite(size))
            sizes.push_back(size);
    if (sizes.empty())
        return 0;
    const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
    std::ranges::nth_element(sizes, middle);
    return *middle;
}

std::string elementName(const ArrayInfo& info, std::uint64_t index, const ElementPart& part) {
    std::string inner;
    for (std::size_t axis = info.extents.size(); axis > 1; --axis) {
        const std::uint64_t extent = std::max<std::uint64_t>(info.extents[axis - 1], 1);
        inner.insert(0, fmt::format("[{}]", index % extent));
        index /= extent;
    }
    return fmt::format("{}[{}]{}{}", info.name, index, inner, part.path);
}

/// The one element that had this value before the launch, or nothing. Whole numbers are too often
/// equal by chance.
std::string onlyHolderOf(double value, const std::vector<Buffer>& all) {
    std::vector<std::string> holders;
    for (const Buffer& buffer : all) {
        for (const ElementPart& part : buffer.parts) {
            const PartColumn column(buffer.info, part);
            for (std::uint64_t index = 0; index < column.count() && holders.size() < 2; ++index)
                if (value != std::trunc(value) && column.number(*buffer.before, index) == value)
                    holders.push_back(elementName(buffer.info, index, part));
        }
    }
    return holders.size() == 1 ? holders.front() : "";
}

} // namespace

Bytes initialBytesOf(const ir::Array& array) {
    constexpr std::uint64_t kPage = ir::MemoryImage::kPageBytes;
    Bytes bytes(array.info.bytes);
    for (std::uint64_t offset = 0; array.fill && offset < bytes.size(); offset += kPage)
        array.fill(offset,
                   std::span(bytes).subspan(offset, std::min(kPage, bytes.size() - offset)));
    return bytes;
}

void startWith(ir::Array& array, std::shared_ptr<const Bytes> bytes) {
    array.fill = [bytes = std::move(bytes)](std::uint64_t offset, std::span<std::byte> page) {
        std::ranges::fill(page, std::byte{});
        if (offset < bytes->size())
            std::copy_n(&(*bytes)[offset],
                        std::min<std::uint64_t>(page.size(), bytes->size() - offset), page.begin());
    };
}

void seedValues(Buffer& buffer, std::uint64_t seed) {
    Bytes& bytes = *buffer.before;
    for (const ElementPart& part : buffer.parts) {
        const PartColumn column(buffer.info, part);
        seed = ir::mixBits(seed + 1);
        spreadValues(column, part.type, bytes, ~seed);
        // std::shuffle differs between standard libraries.
        for (std::uint64_t left = column.count(); left > 1; --left) {
            const std::uint64_t other = ir::mixBits(seed + left) % left;
            const std::uint64_t last = column.bits(bytes, left - 1);
            column.set(bytes, left - 1, column.bits(bytes, other));
            column.set(bytes, other, last);
        }
    }
}

double usualTolerance(ir::Type type) {
    return type == ir::Type::F64   ? 1e-10
           : type == ir::Type::F32 ? 1e-4
           : type == ir::Type::F16 ? 1e-2
                                   : 5e-2;
}

std::optional<WrongElement> firstWrongElement(const Buffer& buffer, const Bytes& found,
                                              std::optional<double> tolerance) {
    if (found == buffer.expected)
        return std::nullopt;
    WrongElement first{buffer.info.name};
    for (const ElementPart& part : buffer.parts) {
        const PartColumn column(buffer.info, part);
        const bool rounds = ir::isFloat(part.type) && buffer.written;
        const double floor = rounds ? medianMagnitude(column, buffer.expected) : 0;
        const double share = tolerance.value_or(usualTolerance(part.type));
        for (std::uint64_t index = 0; index < column.count(); ++index) {
            if (column.bits(found, index) == column.bits(buffer.expected, index))
                continue;
            const double value = column.number(found, index);
            const double expected = column.number(buffer.expected, index);
            const bool near =
                std::isfinite(expected)
                    ? std::abs(value - expected) <= share * std::max(std::abs(expected), floor)
                    : std::isnan(expected) && std::isnan(value);
            if (rounds && near)
                continue;
            if (first.count++ == 0 || index < first.index)
                first = {first.buffer, index,    elementName(buffer.info, index, part),
                         value,        expected, first.count};
        }
    }
    return first.count == 0 ? std::nullopt : std::optional(first);
}

std::string describe(const WrongElement& wrong, const Buffer& buffer,
                     const std::vector<Buffer>& all) {
    const bool whole =
        wrong.found == std::trunc(wrong.found) && wrong.expected == std::trunc(wrong.expected);
    const bool close = fmt::format("{:g}", wrong.found) == fmt::format("{:g}", wrong.expected);
    const auto spelled = [&](double value) {
        if (std::isnan(value))
            return std::string("not a number (was a variable never set?)");
        const std::string number =
            whole || close ? fmt::format("{}", value) : fmt::format("{:g}", value);
        const std::string holder = onlyHolderOf(value, all);
        return holder.empty()         ? number
               : holder == wrong.name ? number + " (as before the launch)"
                                      : fmt::format("{} (from {})", number, holder);
    };
    const std::string extent =
        buffer.written ? fmt::format("{} of {} {} wrong", formatCount(wrong.count),
                                     formatCount(PartColumn(buffer.info, buffer.parts[0]).count() *
                                                 buffer.parts.size()),
                                     wrong.count == 1 ? "is" : "are")
                       : fmt::format("{} must not be changed", buffer.info.name);
    return fmt::format("{} is {}, and should be {}; {}", wrong.name, spelled(wrong.found),
                       spelled(wrong.expected), extent);
}

} // namespace warpscope::course
