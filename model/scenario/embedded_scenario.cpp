#include "model/scenario/embedded_scenario.h"

#include "model/base/base64.h"
#include "model/base/diagnostic.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

constexpr int kEmbeddedFormat = 1;
/// The element's id in SVG and HTML, and the chunk's keyword in PNG.
constexpr std::string_view kEmbeddedLabel = "warpscope-scenario";

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";
constexpr std::size_t kPngChunkOverhead = 12; // Length, type and checksum.
constexpr std::size_t kPngHeaderEnd = kPngSignature.size() + kPngChunkOverhead + 13;

[[noreturn]] void failAsDamagedExport() {
    throw InputError("the scenario in this file is damaged: another program has cut or rewritten "
                     "it. Open the file as it was exported");
}

std::string decodedOrDamaged(std::string_view base64) {
    auto bytes = fromBase64(base64);
    if (!bytes)
        failAsDamagedExport();
    return std::move(*bytes);
}

std::string embeddedPayload(const EmbeddedScenario& scenario) {
    nlohmann::json json{{"format", kEmbeddedFormat},
                        {"name", scenario.name},
                        {"text", scenario.text},
                        {"view", scenario.view}};
    if (scenario.request)
        json["request"] = *scenario.request;
    for (const auto& [name, content] : scenario.files)
        json["files"][name] = toBase64(content);
    return toBase64(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

EmbeddedScenario scenarioInPayload(std::string_view payload) {
    const auto json = nlohmann::json::parse(decodedOrDamaged(payload), nullptr, false);
    try {
        const auto format = json.at("format").get<std::int64_t>();
        if (format > kEmbeddedFormat)
            throw InputError(fmt::format("this file holds a scenario in format {}, and this "
                                         "warpscope reads up to format {}: use a newer one",
                                         format, kEmbeddedFormat));
        EmbeddedScenario scenario{json.at("text").get<std::string>(), json.value("name", ""),
                                  json.value("view", "")};
        if (json.contains("request"))
            scenario.request = json.at("request").get<RequestIndex>();
        for (const auto& [name, content] : json.value("files", CarriedFiles{}))
            scenario.files[name] = decodedOrDamaged(content);
        // The name is shown and offered for saving, so it must not lead to another folder.
        scenario.name.erase(0, scenario.name.find_last_of("/\\") + 1);
        return scenario;
    } catch (const nlohmann::json::exception&) {
        failAsDamagedExport();
    }
}

std::uint32_t pngChecksum(std::string_view bytes) {
    std::uint32_t crc = ~0U;
    for (const char byte : bytes) {
        crc ^= static_cast<std::uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xedb88320U : 0);
    }
    return ~crc;
}

std::string pngNumber(std::uint32_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
            static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::uint32_t readPngNumber(std::string_view bytes) {
    std::uint32_t value = 0;
    for (const char byte : bytes.substr(0, 4))
        value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
}

std::optional<std::string_view> payloadInPng(std::string_view png) {
    const std::string keyword = std::string(kEmbeddedLabel) + '\0';
    std::string_view rest = png.substr(kPngSignature.size());
    while (rest.size() >= kPngChunkOverhead) {
        const std::size_t length = readPngNumber(rest);
        const bool whole = length <= rest.size() - kPngChunkOverhead;
        if (rest.substr(8).starts_with(keyword)) {
            if (!whole || rest.substr(4, 4) != "tEXt" || length < keyword.size() ||
                pngChecksum(rest.substr(4, 4 + length)) != readPngNumber(rest.substr(8 + length)))
                failAsDamagedExport();
            return rest.substr(8 + keyword.size(), length - keyword.size());
        }
        if (!whole)
            break;
        rest.remove_prefix(length + kPngChunkOverhead);
    }
    return std::nullopt;
}

/// Looks only inside tags, since the figure's own text may quote the label.
std::optional<std::string_view> payloadInMarkup(std::string_view markup) {
    constexpr auto kNowhere = std::string_view::npos;
    for (std::size_t open = markup.find('<'); open != kNowhere;) {
        const std::size_t close = markup.find('>', open);
        if (close == kNowhere)
            break;
        const std::string_view tag = markup.substr(open, close - open);
        open = markup.find('<', close);
        const bool holdsData = tag.starts_with("<metadata") || tag.starts_with("<script");
        if (holdsData && tag.find(kEmbeddedLabel) != kNowhere)
            return markup.substr(close + 1, open == kNowhere ? kNowhere : open - close - 1);
    }
    return std::nullopt;
}

bool startsAsMarkup(std::string_view start) {
    if (start.starts_with("\xef\xbb\xbf"))
        start.remove_prefix(3);
    start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
    std::string opening(start.substr(0, 16));
    for (char& character : opening) {
        if (character >= 'A' && character <= 'Z')
            character += 'a' - 'A';
    }
    constexpr std::array kOpenings{"<?xml", "<svg", "<!doctype", "<html", "<!--"};
    return std::any_of(kOpenings.begin(), kOpenings.end(),
                       [&](const char* known) { return opening.starts_with(known); });
}

/// PDF, GIF, WebM and MP4.
bool startsAsOtherExport(std::string_view start) {
    return start.starts_with("%PDF-") || start.starts_with("GIF89a") ||
           start.starts_with("\x1a\x45\xdf\xa3") ||
           (start.size() >= 8 && start[0] == '\0' && start.substr(4, 4) == "ftyp");
}

} // namespace

std::string svgScenarioElement(const EmbeddedScenario& scenario) {
    return fmt::format(R"(<metadata id="{}">{}</metadata>)", kEmbeddedLabel,
                       embeddedPayload(scenario));
}

std::string htmlScenarioElement(const EmbeddedScenario& scenario) {
    return fmt::format(R"(<script type="text/plain" id="{}">{}</script>)", kEmbeddedLabel,
                       embeddedPayload(scenario));
}

std::string pngWithScenario(std::string_view png, const EmbeddedScenario& scenario) {
    const std::string data = std::string(kEmbeddedLabel) + '\0' + embeddedPayload(scenario);
    const std::string chunk = "tEXt" + data;
    std::string result(png);
    result.insert(kPngHeaderEnd, pngNumber(static_cast<std::uint32_t>(data.size())) + chunk +
                                     pngNumber(pngChecksum(chunk)));
    return result;
}

bool looksLikeExport(std::string_view start) {
    return start.starts_with(kPngSignature) || startsAsMarkup(start) || startsAsOtherExport(start);
}

EmbeddedScenario extractScenario(std::string_view file) {
    if (startsAsOtherExport(file))
        throw InputError("PDF, GIF and video files carry no scenario: open an SVG, PNG or HTML "
                         "export, or the scenario's own file");
    const auto payload =
        file.starts_with(kPngSignature) ? payloadInPng(file) : payloadInMarkup(file);
    if (!payload)
        throw InputError("this file carries no scenario: it is a worksheet's blank figure, was "
                         "exported without one, or was saved by another program");
    return scenarioInPayload(*payload);
}

} // namespace warpscope
