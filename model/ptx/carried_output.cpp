#include "model/ptx/carried_output.h"

#include "generated/carried_output_files.h"
#include "model/base/stable_hash.h"
#include "model/tokens/lexer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace warpscope::ptx {
namespace {

struct CarriedAnswer {
    std::string lesson; ///< Its title.
    CompileResult result;
    std::string listing;
};

const std::map<std::string, CarriedAnswer>& carriedAnswers() {
    static const auto all = [] {
        std::map<std::string, CarriedAnswer> answers;
        for (const CarriedOutputFile& file : kCarriedOutputFiles) {
            const nlohmann::json json = nlohmann::json::parse(file.text);
            const auto text = [&](const char* name) {
                return fmt::format("{}",
                                   fmt::join(json.at(name).get<std::vector<std::string>>(), "\n"));
            };
            // The key stands in for the cubin, whose only use is to be disassembled.
            answers[file.name] = {json.at("lesson").get<std::string>(),
                                  {json.at("succeeded").get<bool>(), json.at("target").get<int>(),
                                   text("log"), text("ptx"), file.name,
                                   json.at("symbols").get<std::vector<std::string>>()},
                                  text("listing")};
        }
        return answers;
    }();
    return all;
}

class CarriedToolkit : public Toolkit {
public:
    explicit CarriedToolkit(std::shared_ptr<const Toolkit> installed)
        : installed_(std::move(installed)) {}

    bool has(Tool tool) const override { return tool != Tool::Nvcc; }
    std::string howToGet(Tool /*tool*/) const override {
        std::string text = "this lesson carries the compiler's output for its own code, sliders "
                           "and GPU. To change anything else, install the CUDA Toolkit";
        if (installed_)
            text += ". " + installed_->howToGet(installed_->has(Tool::Nvrtc) ? Tool::Disassembler
                                                                             : Tool::Nvrtc);
        return text;
    }
    std::optional<int> version() const override { return std::nullopt; }
    bool hasHeader(const std::string& /*name*/) const override { return true; }

    CompileResult compile(const CompileRequest& request,
                          const Control& /*control*/) const override {
        return answerTo(carriedOutputKey(request)).result;
    }

    CompileResult assemble(const std::string& /*ptx*/, const CodeTarget& /*target*/,
                           const std::vector<std::string>& /*entries*/,
                           const Control& /*control*/) const override {
        throw InputError(howToGet(Tool::Assembler));
    }

    std::string disassemble(const std::string& cubin, const std::vector<std::string>& /*options*/,
                            const Control& /*control*/) const override {
        return answerTo(cubin).listing;
    }

private:
    const CarriedAnswer& answerTo(const std::string& key) const {
        const auto found = carriedAnswers().find(key);
        if (found == carriedAnswers().end())
            throw InputError(howToGet(Tool::Nvrtc));
        return found->second;
    }

    std::shared_ptr<const Toolkit> installed_;
};

} // namespace

std::shared_ptr<const Toolkit> toolkitForLesson(const Preamble& lesson,
                                                std::shared_ptr<const Toolkit> installed) {
    const Compiler asked = lesson.settings.compiler.value_or(Compiler::Auto);
    if (!isNvidias(asked) || lesson.title.empty() ||
        (installed && installed->has(Toolkit::Tool::Nvrtc) &&
         (asked != Compiler::Sass || installed->has(Toolkit::Tool::Disassembler))))
        return installed;
    const bool carried = std::ranges::any_of(
        carriedAnswers(), [&](const auto& each) { return each.second.lesson == lesson.title; });
    return carried ? std::make_shared<const CarriedToolkit>(installed) : installed;
}

std::string carriedOutputKey(const CompileRequest& request) {
    std::string text = fmt::format("{} {} {} {} {}", request.target.computeCapability,
                                   request.target.suffix, request.target.registerLimit,
                                   request.standard, fmt::join(request.kernels, " "));
    // Comments do not count, but lines do, since the output refers to them.
    const auto add = [&](const std::string& code) {
        const source::Tokens tokens = source::tokenize(code);
        for (std::size_t at = 0; at + 1 < tokens.size(); ++at)
            if (at < 3 || !tokens[at - 3].is("#") || !tokens[at - 2].is("line"))
                text += fmt::format(" {} {}", tokens[at].range.line, tokens[at].text);
    };
    add(request.source);
    for (const NamedText& header : request.headers)
        add(header.text);
    return fmt::format("{:016x}", stableHash(text));
}

} // namespace warpscope::ptx
