#include "model/trace/accel_sim_line.h"

#include "model/base/wording.h"

#include <fmt/format.h>

namespace warpscope {
namespace {

constexpr std::size_t kMaskDigits = 8;
constexpr std::uint64_t kMaxRegistersListed = 16;

class InstructionParser {
public:
    explicit InstructionParser(const LineReader& lines) : lines_(lines), cursor_(lines.line()) {}

    void parse(const AccelSimLayout& layout, AccelSimInstruction& instruction,
               std::array<std::uint64_t, kWarpLanes>& addresses) {
        if (layout.namesWarp) {
            instruction.block = {decimal("the block's x"), decimal("the block's y"),
                                 decimal("the block's z")};
            instruction.warp = decimal("the warp's number");
        }
        if (layout.namesSm) {
            instruction.sm = decimal("the SM's number");
            instruction.slot = decimal("the warp's slot");
        }
        if (layout.namesSourceLine)
            instruction.sourceLine = decimal("a source line");
        instruction.pc = expect(cursor_.hexadecimal(), "a hexadecimal PC");
        instruction.mask = mask();
        skipRegisters("the number of destination registers");
        instruction.opcode = name("an opcode");
        skipRegisters("the number of source registers");
        instruction.hasAddresses = decimal("the access width") != 0 && instruction.mask != 0;
        if (instruction.hasAddresses)
            parseAddresses(instruction.mask, addresses);
    }

private:
    [[noreturn]] void fail(const char* expected) const {
        const std::string_view found = cursor_.lastWord();
        throw lines_.error(found.empty()
                               ? fmt::format("the instruction ends where {} should be", expected)
                               : fmt::format("expected {}, not '{}'", expected, clipped(found, 40)),
                           found);
    }

    std::uint64_t expect(std::optional<std::uint64_t> value, const char* expected) const {
        if (!value)
            fail(expected);
        return *value;
    }

    std::uint64_t decimal(const char* expected) { return expect(cursor_.decimal(), expected); }

    std::string_view name(const char* expected) {
        const std::string_view word = cursor_.word();
        if (word.empty() || word[0] < 'A' || word[0] > 'Z')
            fail(expected);
        return word;
    }

    LaneMask mask() {
        const std::optional<std::uint64_t> value = cursor_.hexadecimal();
        if (!value || cursor_.lastWord().size() != kMaskDigits)
            fail("a mask of 8 hexadecimal digits");
        return static_cast<LaneMask>(*value);
    }

    void skipRegisters(const char* expected) {
        std::uint64_t count = decimal(expected);
        if (count > kMaxRegistersListed)
            fail(expected);
        for (; count > 0; --count)
            name("a register");
    }

    /// Without the "0x", a list that is one short would take the immediate for an address.
    std::uint64_t address(const char* expected) {
        const std::string_view rest = cursor_.rest();
        const std::uint64_t value = expect(cursor_.hexadecimal(), expected);
        if (rest.substr(0, rest.size() - cursor_.rest().size()).find_first_of("xX") == rest.npos)
            fail(expected);
        return value;
    }

    void parseAddresses(LaneMask mask, std::array<std::uint64_t, kWarpLanes>& addresses) {
        enum Mode { Listed, Strided, Deltas };
        constexpr const char* kModes = "the address mode 0, 1 or 2";
        const std::uint64_t mode = decimal(kModes);
        if (mode > Deltas)
            fail(kModes);
        std::uint64_t last = address("an address that starts with 0x");
        addresses[std::countr_zero(mask)] = last;
        const LaneMask others = mask & (mask - 1);
        if (mode == Listed) {
            forEachLane(others, [&](int lane) {
                addresses[lane] = address("a 0x address for each active lane");
            });
        } else if (mode == Strided) {
            const std::uint64_t stride = expect(cursor_.signedDecimal(), "a decimal stride");
            forEachLane(others, [&](int lane) { addresses[lane] = last += stride; });
        } else {
            forEachLane(others, [&](int lane) {
                last += expect(cursor_.signedDecimal(), "a decimal delta for each active lane");
                addresses[lane] = last;
            });
        }
    }

    const LineReader& lines_;
    TokenCursor cursor_;
};

} // namespace

AccelSimLayout layoutOfInstruction(const LineReader& lines) {
    constexpr int kLayouts = 8; // Their leading numbers come in groups of four, two and one.
    TokenCursor cursor(lines.line());
    std::string_view pc = cursor.word();
    std::string_view mask = cursor.word();
    for (int leading = 0; leading < kLayouts; ++leading) {
        const std::string_view registers = cursor.word();
        if (pc.size() >= 4 && mask.size() == kMaskDigits && registers.size() == 1)
            return {(leading & 4) != 0, (leading & 2) != 0, (leading & 1) != 0};
        pc = mask;
        mask = registers;
    }
    throw lines.error("expected an instruction, with a PC and a mask of 8 hexadecimal digits");
}

AccelSimInstruction parseInstruction(const LineReader& lines, const AccelSimLayout& layout,
                                     std::array<std::uint64_t, kWarpLanes>& addresses) {
    AccelSimInstruction instruction;
    InstructionParser(lines).parse(layout, instruction, addresses);
    return instruction;
}

} // namespace warpscope
