// The part of BlockMemory that moves values. Outside an array, loads give zero and stores are
// dropped.

#include "model/executor/block_memory.h"
#include "model/executor/lane_arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace warpscope::ir {
namespace {

static_assert(std::endian::native == std::endian::little,
              "values are copied in the GPU's byte order");

constexpr std::uint64_t kLocalChunkBytes = sizeof(std::uint64_t);

/// Where one of the two 16-bit elements that a lane holds of an 8x8 matrix lies.
std::uint64_t matrixElement(const Lanes& rows, bool transposed, std::size_t matrix, int lane,
                            int half) {
    const int row = lane / 4;
    const int column = lane % 4 * 2 + half;
    return rows[8 * matrix + (transposed ? column : row)] +
           2 * static_cast<std::uint64_t>(transposed ? row : column);
}

bool livesInImage(Space space) {
    return space == Space::Global || space == Space::Constant;
}

std::uint32_t addressIn(const LaunchContext::Window& window, std::size_t array,
                        std::uint64_t pointer) {
    return static_cast<std::uint32_t>(window.base + pointer -
                                      pointerTo(static_cast<ArrayId>(array)));
}

/// Every store has slack behind it, so a whole word can be copied and then cut.
std::uint64_t bitsAt(const std::byte* source, int bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, source, sizeof bits);
    return bits & ~std::uint64_t{0} >> (64 - 8 * bytes);
}

} // namespace

std::optional<std::size_t> BlockMemory::arrayHolding(std::uint64_t pointer, int bytes) const {
    const std::uint64_t array = arrayOf(pointer);
    if (array >= context_.windows.size())
        return std::nullopt;
    const std::uint64_t offset = pointer - pointerTo(static_cast<ArrayId>(array));
    const std::uint64_t size = context_.windows[array].bytes;
    return offset < size && offset + bytes <= size ? std::optional(array) : std::nullopt;
}

std::byte* BlockMemory::localBytes(Warp& warp, int lane, std::size_t array, std::uint64_t pointer) {
    const std::uint64_t offset = pointer - pointerTo(static_cast<ArrayId>(array));
    warp.localValues.resize(context_.windows.size());
    std::vector<std::byte>& values = warp.localValues[array];
    const std::uint64_t place = (offset / kLocalChunkBytes * kWarpLanes + lane) * kLocalChunkBytes +
                                offset % kLocalChunkBytes;
    if (place + kLocalChunkBytes > values.size()) {
        const std::uint64_t growth = std::bit_ceil(place + kLocalChunkBytes) - values.size();
        spentBytes_ += growth;
        context_.image.budget.spend(growth, &context_.image.infoOf(array));
        values.resize(values.size() + growth);
    }
    return values.data() + place;
}

void BlockMemory::failOnUnknown(const Warp& warp, std::size_t array) const {
    throw InputError(
        fmt::format("this reads a value from '{}' that is not modelled, such as the "
                    "result of a matrix product, and it decides an address or a branch",
                    context_.image.infoOf(array).name),
        context_.code.details[warp.step].range, InputError::Kind::Unsupported);
}

inline std::optional<std::size_t> BlockMemory::locate(std::uint64_t& pointer, int bytes,
                                                      int& rank) const {
    rank = rank_;
    if (const std::optional<std::size_t> array = arrayHolding(pointer, bytes)) [[likely]]
        return array;
    rank = takePeer(pointer);
    return arrayHolding(pointer, bytes);
}

std::uint64_t BlockMemory::read(Warp& warp, LaunchContext::Worker& worker, int lane,
                                std::uint64_t pointer, int bytes) {
    int rank = 0;
    const auto array = locate(pointer, bytes, rank);
    if (!array)
        return 0;
    const LaunchContext::Window& window = context_.windows[*array];
    if (window.space == Space::Local)
        return bitsAt(localBytes(warp, lane, *array, pointer), bytes);
    const SharedPlace place{rank, addressIn(window, *array, pointer)};
    if (window.space == Space::Shared && cluster_->blocks[rank].blanks.empty())
        return bitsAt(cluster_->valuesAt(rank, place.address, bytes), bytes);
    const Chunk chunk =
        livesInImage(window.space) ? readChunk(worker, pointer, bytes) : readChunk(place, bytes);
    if (chunk.blank == Blank::NotModelled)
        failOnUnknown(warp, *array);
    if (chunk.blank == Blank::Ungiven)
        ungivenArray_ = chunk.ungivenArray;
    return bitsAt(chunk.bytes.data(), bytes);
}

void BlockMemory::write(Warp& warp, LaunchContext::Worker& worker, int lane, std::uint64_t pointer,
                        int bytes, std::uint64_t bits) {
    int rank = 0;
    const auto array = locate(pointer, bytes, rank);
    if (!array)
        return;
    const LaunchContext::Window& window = context_.windows[*array];
    std::byte* target = nullptr;
    if (window.space == Space::Shared) {
        const std::uint32_t address = addressIn(window, *array, pointer);
        target = cluster_->valuesAt(rank, address, bytes);
        cluster_->blocks[rank].setBlank(address, bytes, Blank::No);
    } else {
        target = livesInImage(window.space) ? worker.values.forWriting(pointer)
                                            : localBytes(warp, lane, *array, pointer);
    }
    changes += std::memcmp(target, &bits, bytes) != 0 ? 1 : 0;
    std::memcpy(target, &bits, bytes);
}

BlockMemory::Chunk BlockMemory::readChunk(LaunchContext::Worker& worker, std::uint64_t pointer,
                                          int bytes) const {
    const auto array = arrayHolding(pointer, bytes);
    if (!array || bytes == 0 || !livesInImage(context_.windows[*array].space))
        return {};
    if (context_.image.holdsUnknowns(*array))
        return {.blank = Blank::NotModelled};
    const std::byte* source = worker.values.forReading(pointer);
    if (source == nullptr)
        return {.blank = Blank::Ungiven, .ungivenArray = *array};
    Chunk chunk;
    std::copy_n(source, bytes, chunk.bytes.begin());
    return chunk;
}

BlockMemory::Chunk BlockMemory::readChunk(SharedPlace place, int bytes) {
    const SharedMemory& block = cluster_->blocks[place.rank];
    Chunk chunk{.ungivenArray = block.ungivenArray};
    std::copy_n(cluster_->valuesAt(place.rank, place.address, bytes), bytes, chunk.bytes.begin());
    for (std::size_t at = place.address;
         at < std::min<std::size_t>(place.address + bytes, block.blanks.size()); ++at)
        chunk.blank = std::max(chunk.blank, block.blanks[at]);
    return chunk;
}

void BlockMemory::writeChunk(LaunchContext::Worker& worker, std::uint64_t pointer,
                             const Chunk& chunk, int bytes) {
    const auto array = arrayHolding(pointer, bytes);
    if (!array || bytes == 0 || !livesInImage(context_.windows[*array].space))
        return;
    ++changes;
    if (chunk.blank == Blank::NotModelled)
        context_.image.markUnknown(*array);
    else if (chunk.blank == Blank::No || worker.values.forReading(pointer) != nullptr)
        std::copy_n(chunk.bytes.begin(), bytes, worker.values.forWriting(pointer));
}

void BlockMemory::writeChunk(SharedPlace place, const Chunk& chunk, int bytes) {
    SharedMemory& block = cluster_->blocks[place.rank];
    ++changes;
    std::copy_n(chunk.bytes.begin(), bytes, cluster_->valuesAt(place.rank, place.address, bytes));
    block.setBlank(place.address, bytes, chunk.blank);
    if (chunk.blank == Blank::Ungiven)
        block.ungivenArray = chunk.ungivenArray;
}

void BlockMemory::Chunk::reduce(AtomicOp operation, Type type, const Chunk& old) {
    const std::size_t width = bytesOf(type);
    for (std::size_t at = 0; at < bytes.size(); at += width) {
        std::array<std::uint64_t, 2> values{};
        std::memcpy(&values[0], &old.bytes[at], width);
        std::memcpy(&values[1], &bytes[at], width);
        const std::uint64_t result = combine(operation, type, values[0], values[1]);
        std::memcpy(&bytes[at], &result, width);
    }
    // Adding to the zeros that nobody gave is the usual way to start a sum.
    blank = old.blank == Blank::NotModelled ? old.blank : blank;
}

/// cp.async
void BlockMemory::copyLanes(const CodeStep& step, const Warp& warp, LaunchContext::Worker& worker) {
    const Lanes targets = warp.lanesOf(step.operands[kCopyTarget]);
    const Lanes sources = warp.lanesOf(step.operands[kCopySource]);
    const Lanes sizes = warp.lanesOf(step.operands[kCopyReadBytes]);
    const std::uint32_t bytes = step.operation.mode;
    forEachLane(warp.active, [&](int lane) {
        const auto array = arrayHolding(targets[lane], static_cast<int>(bytes));
        const auto read =
            static_cast<int>(std::min(bytes, static_cast<std::uint32_t>(sizes[lane])));
        if (array && context_.windows[*array].space == Space::Shared)
            writeChunk({rank_, addressIn(context_.windows[*array], *array, targets[lane])},
                       readChunk(worker, sources[lane], read), static_cast<int>(bytes));
    });
}

void BlockMemory::storeUnknowns(const CodeStep& step, const Warp& warp) {
    const Lanes pointers = warp.lanesOf(step.operands[0]);
    const int bytes =
        step.site != kNoSite ? context_.code.sites[step.site].bytes : bytesOf(step.operation.type);
    forEachLane(addressingLanes(step, warp.active), [&](int lane) {
        std::uint64_t pointer = pointers[lane];
        const int rank = takePeer(pointer);
        if (const auto array = arrayHolding(pointer, bytes);
            array && context_.windows[*array].space == Space::Shared)
            cluster_->blocks[rank].setBlank(addressIn(context_.windows[*array], *array, pointer),
                                            bytes, Blank::NotModelled);
    });
}

void BlockMemory::runAtomic(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker,
                            const Lanes& pointers) {
    constexpr std::size_t kMostElements = 8;
    const StepDetail& detail = context_.code.details[warp.step];
    const auto operation = static_cast<AtomicOp>(step.operation.mode);
    const bool swaps = operation == AtomicOp::CompareSwap;
    const std::size_t elements = (detail.operands.size() - 1) / (swaps ? 2 : 1);
    const Type type = step.operation.type;
    const std::size_t bytes = bytesOf(type);
    std::array<Lanes, kMostElements> values;
    std::array<Lanes, kMostElements> old;
    for (std::size_t k = 1; k < detail.operands.size(); ++k) {
        values[k - 1] = warp.lanesOf(detail.operands[k]);
        old[k - 1] = {};
    }
    forEachLane(warp.active, [&](int lane) {
        bool stores = true;
        for (std::size_t k = 0; k < elements; ++k) {
            old[k][lane] = read(warp, worker, lane, pointers[lane] + k * bytes, bytesOf(type));
            // A swap of several elements takes place only if all are as expected.
            stores = stores && (!swaps || elements == 1 || old[k][lane] == values[k][lane]);
        }
        for (std::size_t k = 0; k < elements; ++k)
            write(warp, worker, lane, pointers[lane] + k * bytes, bytesOf(type),
                  stores ? combine(operation, type, old[k][lane], values[k][lane],
                                   swaps ? values[elements + k][lane] : 0)
                         : old[k][lane]);
    });
    for (std::size_t k = 0; k < detail.results.size(); ++k)
        warp.assign(detail.results[k], old[k], worker.arithmetic);
}

/// The usual load: every lane reads one array that has values, and is not its own.
bool BlockMemory::readGiven(const Lanes& pointers, std::uint64_t offsetBytes, int bytes,
                            LaneMask lanes, LaunchContext::Worker& worker, Lanes& values) const {
    const auto array = arrayHolding(pointers[std::countr_zero(lanes)] + offsetBytes, bytes);
    if (!array)
        return false;
    const LaunchContext::Window& window = context_.windows[*array];
    const std::uint64_t start = pointerTo(static_cast<ArrayId>(*array));
    const std::uint64_t furthest = window.bytes - bytes;
    if (window.space == Space::Shared && cluster_->blocks[rank_].blanks.empty()) {
        std::uint64_t reach = 0;
        forEachLane(lanes, [&](int lane) {
            reach = std::max(reach, pointers[lane] + offsetBytes - start);
        });
        if (reach > furthest)
            return false;
        const std::byte* source =
            cluster_->valuesAt(rank_, addressIn(window, *array, start), reach + bytes);
        forEachLane(lanes, [&](int lane) {
            values[lane] = bitsAt(source + (pointers[lane] + offsetBytes - start), bytes);
        });
        return true;
    }
    if (!livesInImage(window.space) || context_.image.holdsUnknowns(*array))
        return false;
    std::array<const std::byte*, kWarpLanes> sources;
    for (LaneMask left = lanes; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        const std::uint64_t pointer = pointers[lane] + offsetBytes;
        sources[lane] = pointer - start <= furthest ? worker.values.forReading(pointer) : nullptr;
        if (sources[lane] == nullptr)
            return false;
    }
    // Apart from the loop above, so that the host's cache misses overlap.
    forEachLane(lanes, [&](int lane) { values[lane] = bitsAt(sources[lane], bytes); });
    return true;
}

void BlockMemory::moveValues(const CodeStep& step, Warp& warp, LaunchContext::Worker& worker) {
    const Lanes pointers = warp.lanesOf(step.operands[0]);
    worker.arithmetic.noteSlowOperations(4);
    if (step.operation.opcode == Opcode::Atomic)
        return runAtomic(step, warp, worker, pointers);
    if (step.operation.opcode == Opcode::AsyncCopy)
        return copyLanes(step, warp, worker);
    if (step.written == Written::Unknown)
        return storeUnknowns(step, warp);

    const StepDetail& detail = context_.code.details[warp.step];
    const bool matrix = movesMatrices(step.operation.opcode);
    const int pieces = matrix ? 2 : 1;
    const int bytes = matrix ? 2 : bytesOf(step.operation.type);
    const auto forEachPiece = [&](std::size_t element, const auto& move) {
        forEachLane(warp.active, [&](int lane) {
            for (int piece = 0; piece < pieces; ++piece)
                move(lane,
                     matrix ? matrixElement(pointers, (step.operation.mode & 1) != 0, element, lane,
                                            piece)
                            : pointers[lane] + element * bytes,
                     16 * piece);
        });
    };

    ungivenArray_.reset();
    for (std::size_t element = 0; element < detail.results.size(); ++element) {
        Lanes values{};
        if (matrix || !readGiven(pointers, element * bytes, bytes, warp.active, worker, values))
            forEachPiece(element, [&](int lane, std::uint64_t pointer, int shift) {
                values[lane] |= read(warp, worker, lane, pointer, bytes) << shift;
            });
        forEachLane(~warp.active,
                    [&](int lane) { values[lane] = values[std::countr_zero(warp.active)]; });
        warp.assign(detail.results[element], values, worker.arithmetic);
    }
    const std::size_t stored = detail.results.empty() ? detail.operands.size() - 1 : 0;
    for (std::size_t element = 0; element < stored; ++element) {
        const Lanes values = warp.lanesOf(detail.operands[element + 1]);
        forEachPiece(element, [&](int lane, std::uint64_t pointer, int shift) {
            write(warp, worker, lane, pointer, bytes, values[lane] >> shift);
        });
    }
    warnOfUngivenValues(warp);
}

void BlockMemory::warnOfUngivenValues(const Warp& warp) const {
    if (!ungivenArray_)
        return;
    warn(Finding::Kind::UngivenData, touchBy(warp, 0, Op::Load), [&] {
        const Array& array = context_.program.arrays[*ungivenArray_];
        std::string problem =
            fmt::format("an address or branch depends on the values in '{}', which nobody "
                        "gave; they are taken as zeros, which can look perfectly coalesced",
                        array.info.name);
        // A formula fills numbers, and no struct.
        if (array.info.elementBytes != bytesOf(array.elementType))
            return problem;
        return fmt::format("{}. Give them with a line such as //@ buffer {} {}[N] = random(0, 100)",
                           problem, array.info.elementType, array.info.name);
    });
}

} // namespace warpscope::ir
