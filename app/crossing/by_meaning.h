#pragma once

// What cannot cross field by field, because it points at something that each end has for itself.

#include "app/crossing/by_fields.h"
#include "app/platform/disk_files.h"
#include "app/platform/installed_toolkit.h"
#include "app/platform/stand_in_files.h"
#include "app/tasks/tasks.h"
#include "model/gpu/gpu_catalogue.h"
#include "model/scenario/lessons.h"
#include "model/scenario/sandbox.h"

namespace warpscope::crossing {

template <typename Value>
Value taken(cereal::BinaryInputArchive& archive) {
    Value value{};
    archive(value);
    return value;
}

template <typename Archive, typename Row>
void asIndexIn(const std::vector<Row>& table, Archive& archive, const Row*& row) {
    std::ptrdiff_t index = Archive::is_saving::value && row != nullptr ? row - table.data() : -1;
    archive(index);
    if constexpr (Archive::is_loading::value)
        row = index < 0 ? nullptr : &table[index];
}

template <typename Type, typename... Types>
concept OneOf = (std::is_same_v<Type, Types> || ...);

} // namespace warpscope::crossing

namespace cereal {

/// Classes that hold only numbers.
template <typename Archive,
          warpscope::crossing::OneOf<warpscope::Counters, warpscope::Placement, QPointF> Numbers>
void serialize(Archive& archive, Numbers& numbers) {
    static_assert(std::is_trivially_copyable_v<Numbers>);
    archive(binary_data(&numbers, sizeof numbers));
}

template <typename Archive>
void serialize(Archive& archive, const warpscope::Lesson*& lesson) {
    warpscope::crossing::asIndexIn(warpscope::lessons(), archive, lesson);
}

template <typename Archive>
void serialize(Archive& archive, const warpscope::Metric*& metric) {
    warpscope::crossing::asIndexIn(warpscope::metrics(), archive, metric);
}

template <typename Archive>
void serialize(Archive& archive, std::filesystem::path& path) {
    std::string text = warpscope::utf8Of(path);
    archive(text);
    if constexpr (Archive::is_loading::value)
        path = warpscope::pathFromUtf8(text);
}

template <typename Archive>
void serialize(Archive& archive, warpscope::EditedText& edited) {
    auto& [input, headers] = edited;
    archive(input, headers);
}

/// GCC 12 crashes while counting its fields.
template <typename Archive>
void serialize(Archive& archive, warpscope::Working& working) {
    auto& [variables, lanes] = working;
    archive(variables, lanes);
}

/// What crosses holds views only of constants, such as a diagnostic's code, so they are few.
template <typename Archive>
void serialize(Archive& archive, std::string_view& constant) {
    std::string text(constant);
    archive(text);
    if constexpr (Archive::is_loading::value) {
        static std::set<std::string> constants;
        constant = *constants.insert(std::move(text)).first;
    }
}

/// A built-in GPU stays the catalogue's own, since GPUs are compared by address.
inline void save(BinaryOutputArchive& archive, const std::shared_ptr<const warpscope::Gpu>& gpu) {
    const bool builtIn = gpu && !gpu->id.empty() && warpscope::gpuNamed(gpu->id) == gpu;
    archive(builtIn ? gpu->id : std::string(),
            gpu && !builtIn ? std::optional(*gpu) : std::nullopt);
}

inline void load(BinaryInputArchive& archive, std::shared_ptr<const warpscope::Gpu>& gpu) {
    std::string id;
    std::optional<warpscope::Gpu> own;
    archive(id, own);
    if (own)
        gpu = std::make_shared<const warpscope::Gpu>(std::move(*own));
    else
        gpu = id.empty() ? nullptr : warpscope::gpuNamed(id);
}

/// The window never reads a run's program.
inline void save(BinaryOutputArchive& /*archive*/,
                 const std::shared_ptr<const warpscope::ir::Program>& /*program*/) {}
inline void load(BinaryInputArchive& /*archive*/,
                 std::shared_ptr<const warpscope::ir::Program>& /*program*/) {}

/// Both ends have the same files on their disks. Only those that an export carried are sent.
template <typename Archive>
void serialize(Archive& archive, warpscope::InputFile& file) {
    std::optional<std::string> carried;
    if (file.content && !std::filesystem::exists(file.path))
        carried = file.content->stored();
    archive(file.path, file.name, file.storedBytes, carried);
    if constexpr (Archive::is_loading::value)
        file.content = carried ? warpscope::fileOfBytes(file.path, std::move(*carried)).content
                               : warpscope::fileOnDisk(file.path).content;
}

inline void save(BinaryOutputArchive& archive, const warpscope::FileLog& log) {
    archive(log.reads());
}

inline void load(BinaryInputArchive& archive, warpscope::FileLog& log) {
    for (const auto& read : warpscope::crossing::taken<std::vector<warpscope::FileRead>>(archive))
        log.add(read);
}

template <typename Archive>
void serialize(Archive& archive, warpscope::Scenario& scenario) {
    // A new field of Scenario makes this line a compile error.
    auto& [text, name, folder, overrides, files, filesRead, toolkit] = scenario;
    bool hasFiles = files != nullptr;
    bool hasToolkit = toolkit != nullptr;
    warpscope::CarriedFiles carried = warpscope::carriedFilesOf(files.get());
    archive(text, name, folder, overrides, hasFiles, carried, filesRead, hasToolkit);
    if constexpr (Archive::is_loading::value) {
        files = hasFiles ? warpscope::diskFiles() : nullptr;
        if (carried != warpscope::CarriedFiles())
            files = warpscope::carriedFilesOver(files, std::move(carried), folder);
        toolkit = hasToolkit ? warpscope::installedToolkit() : nullptr;
    }
}

} // namespace cereal
