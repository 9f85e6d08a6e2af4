// Blocks are in the executor's order, so a loop is a range of them, and one pass over a turn meets
// each block after all the ways into it.

#include "model/ir/passes/timing/unroller.h"

#include "model/ir/passes/specialise.h"
#include "model/ir/passes/timing/values_in_memory.h"

namespace warpscope::ir::timing {
namespace {

/// Loops that lie deeper are timed as straight code, which bounds the recursion.
constexpr std::size_t kDeepestNest = 32;
/// Summed over the blocks.
constexpr std::size_t kMostLiveVariables = std::size_t{1} << 25;

bool writesMemory(const Instruction& each) {
    return isAccess(each.opcode) && each.opcode != Opcode::Load &&
           each.opcode != Opcode::LoadMatrix && each.opcode != Opcode::LoadTexel &&
           each.opcode != Opcode::Prefetch;
}

bool ordersMemory(const Instruction& each) {
    return each.opcode == Opcode::Barrier || each.opcode == Opcode::WarpSync ||
           (each.opcode == Opcode::Unknown && each.results.empty());
}

/// Of the special registers, only two change.
bool isArithmetic(const Instruction& each) {
    const auto special = static_cast<SpecialRegister>(each.mode);
    return isPure(each.opcode) ||
           (each.opcode == Opcode::Special && special != SpecialRegister::Clock &&
            special != SpecialRegister::ActiveMask);
}

class Unroller {
public:
    Unroller(const KernelFacts& facts, const Unrollings& unrollings)
        : facts_(facts), kernel_(facts.kernel), unrollings_(unrollings),
          values_(kernel_.registerCount), arriving_(kernel_.blocks.size()) {}

    UnrolledCode run() {
        const auto last = static_cast<BlockId>(kernel_.blocks.size() - 1);
        code_.timed.blocks.resize(kernel_.blocks.size());
        arriving_[0].push_back({kNone, std::vector<Term>(facts_.variables[0].size())});
        copyBlock(0, 0, nullptr);
        copyRange(1, last, 0, nullptr);
        return std::move(code_);
    }

private:
    struct Way {
        PieceId from = 0;
        std::vector<Term> variables;
    };

    /// A loop while its turns are being copied.
    struct OpenLoop {
        BlockId first = 0;
        BlockId last = 0;
        Unrolling unrolling;
        std::uint32_t turn = 0;
        std::uint32_t rolled = kNone;
    };

    /// What the innermost rolled loop does to memory.
    struct LoopWrites {
        std::vector<Target> stores;
        bool orders = false;
        bool writesRegisters = false;
        std::vector<Term> movedLoads;
    };

    void copyRange(BlockId first, BlockId last, std::uint32_t turn, const OpenLoop* around) {
        for (BlockId id = first; id <= last; ++id) {
            const BlockId end = facts_.loopEnds[id];
            if (end > last || arriving_[id].empty() || path_.size() >= 2 * kDeepestNest) {
                copyBlock(id, turn, around);
                continue;
            }
            copyLoop({id, end}, turn);
            id = end;
        }
    }

    void copyLoop(OpenLoop loop, std::uint32_t outerTurn) {
        path_.push_back(loop.first);
        if (const auto found = unrollings_.find(path_); found != unrollings_.end())
            loop.unrolling = found->second;
        std::vector<TimedTurn>& turns = code_.timed.turns;
        std::vector<TimedBlock>& slots = code_.timed.blocks;
        const auto firstTurn = static_cast<std::uint32_t>(turns.size());
        for (BlockId id = loop.first; id <= loop.last; ++id)
            slots[turns[outerTurn].slotOf(id)].loop = firstTurn;
        LoopWrites outerWrites;
        if (!loop.unrolling.whole)
            outerWrites = std::exchange(writes_, enterRolled(loop));
        for (std::uint32_t earlier = kNone;
             loop.turn < loop.unrolling.turns && !arriving_[loop.first].empty(); ++loop.turn) {
            const auto turn = static_cast<std::uint32_t>(turns.size());
            turns.push_back({loop.first, loop.last, static_cast<std::uint32_t>(slots.size()),
                             outerTurn, firstTurn});
            slots.resize(slots.size() + loop.last - loop.first + 1);
            if (earlier != kNone)
                turns[earlier].next = turn;
            earlier = turn;
            path_.push_back(loop.turn);
            copyBlock(loop.first, turn, &loop);
            copyRange(loop.first + 1, loop.last, turn, &loop);
            path_.pop_back();
        }
        if (!loop.unrolling.whole) {
            leaveRolled(loop);
            writes_ = std::move(outerWrites);
        }
        arriving_[loop.first].clear();
        path_.pop_back();
    }

    LoopWrites enterRolled(OpenLoop& loop) {
        LoopWrites writes;
        RolledLoop rolled{path_, maker_.piece() + 1};
        rolled.size = code_.size;
        rolled.fixedCount = loop.unrolling.fixedCount;
        rolled.asked = std::max(kernel_.blocks[loop.first].terminator.unroll,
                                kernel_.blocks[loop.last].terminator.unroll);
        for (BlockId id = loop.first; id <= loop.last; ++id) {
            for (const Instruction& each : kernel_.blocks[id].instructions) {
                writes.orders |= ordersMemory(each);
                if (writesMemory(each) && each.site == kNoSite)
                    writes.writesRegisters = true;
                else if (writesMemory(each))
                    writes.stores.push_back(facts_.targets.ofAccess(each));
            }
        }
        memory_.forgetAll();
        if (writes.writesRegisters)
            maker_.add({.kind = Node::Kind::Settle, .inputs = registerArrays_.forgetAll()});
        loop.rolled = static_cast<std::uint32_t>(code_.loops.size());
        code_.loops.push_back(std::move(rolled));
        maker_.enterLoop(loop.rolled);
        return writes;
    }

    /// In a loop's first piece, each variable that the loop writes becomes a Carried node.
    void carryVariables(const OpenLoop& loop) {
        std::set<Reg> written;
        for (BlockId id = loop.first; id <= loop.last; ++id) {
            for (const Instruction& each : kernel_.blocks[id].instructions)
                written.insert(each.results.begin(), each.results.end());
        }
        for (const Reg reg : facts_.variables[loop.first]) {
            const NodeId carried =
                written.contains(reg) ? maker_.add({.kind = Node::Kind::Carried,
                                                    .inputs = {values_[reg], values_[reg]},
                                                    .target = facts_.targets.of(Operand::reg(reg))})
                                      : kNone;
            code_.loops[loop.rolled].carried.push_back(carried);
            if (carried != kNone)
                values_[reg] = {carried};
        }
    }

    void leaveRolled(const OpenLoop& loop) {
        RolledLoop& rolled = code_.loops[loop.rolled];
        std::vector<Term> settled = std::move(writes_.movedLoads);
        for (const Way& way : arriving_[loop.first]) {
            code_.pieces[way.from].end = Piece::End::Repeats;
            for (std::size_t at = 0; at < rolled.carried.size(); ++at) {
                if (rolled.carried[at] != kNone)
                    code_.nodes[rolled.carried[at]].inputs[1] =
                        settled.emplace_back(way.variables[at]);
            }
        }
        if (writes_.writesRegisters)
            std::ranges::copy(registerArrays_.values(), std::back_inserter(settled));
        maker_.add({.kind = Node::Kind::Settle, .inputs = std::move(settled)});
        std::erase(rolled.carried, kNone);
        rolled.end = maker_.piece() + 1;
        rolled.size = code_.size - rolled.size;
        maker_.leaveLoop();
    }

    PieceId commonDominator(PieceId a, PieceId b) const {
        while (a != b) {
            PieceId& later = a > b ? a : b;
            later = code_.pieces[later].dominator;
        }
        return a;
    }

    void startPiece(BlockId id, const std::vector<Way>& ways, Piece piece) {
        const auto number = static_cast<PieceId>(code_.pieces.size());
        piece.dominator = ways[0].from;
        piece.continues &= ways.size() == 1 && ways[0].from + 1 == number;
        for (const Way& way : ways) {
            piece.dominator = commonDominator(piece.dominator, way.from);
            if (way.from != kNone)
                code_.pieces[way.from].farthest = number;
        }
        maker_.startPiece(std::move(piece));
        for (std::size_t at = 0; at < facts_.variables[id].size(); ++at) {
            std::vector<Term> inputs;
            for (const Way& way : ways) {
                if (inputs.empty() || inputs.back() != way.variables[at])
                    inputs.push_back(way.variables[at]);
            }
            values_[facts_.variables[id][at]] =
                inputs.size() == 1 ? inputs[0] : anyOf(std::move(inputs));
        }
    }

    void copyBlock(BlockId id, std::uint32_t turn, const OpenLoop* loop) {
        const Block& block = kernel_.blocks[id];
        code_.size += block.instructions.size() + 1;
        const std::vector<Way> ways = std::exchange(arriving_[id], {});
        if (ways.empty())
            return;
        const bool startsLoop =
            loop != nullptr && loop->rolled != kNone && id == loop->first && loop->turn == 0;
        startPiece(id, ways,
                   {.continues = !startsLoop,
                    .slot = code_.timed.turns[turn].slotOf(id),
                    .line = block.terminator.range.line});
        if (startsLoop)
            carryVariables(*loop);
        for (const Instruction& each : block.instructions)
            copyInstruction(each);
        endPiece(id, loop);
    }

    void endPiece(BlockId id, const OpenLoop* loop) {
        const Block& block = kernel_.blocks[id];
        std::vector<BlockId> next = successorsOf(block);
        const Term condition = next.size() == 2 ? termOf(block.terminator.condition) : Term{};
        if (next.size() == 2 && condition.isConstant())
            next = {(condition.offset & 1) != 0 ? block.terminator.target
                                                : block.terminator.otherwise};
        for (const BlockId target : next) {
            Way& way = arriving_[target].emplace_back(Way{maker_.piece()});
            for (const Reg reg : facts_.variables[target])
                way.variables.push_back(values_[reg]);
        }
        Piece& piece = code_.pieces.back();
        if (next.empty())
            piece.end = Piece::End::Exits;
        else if (!block.instructions.empty() && block.instructions.back().opcode == Opcode::Barrier)
            piece.end = Piece::End::Meets;
        if (condition.isConstant())
            return;
        const bool leaves =
            loop != nullptr && loop->rolled != kNone && std::ranges::max(next) > loop->last;
        // The turns that are made together share one test.
        if (leaves && loop->turn != (id == loop->last ? loop->unrolling.turns - 1 : 0))
            return;
        if (leaves)
            code_.loops[loop->rolled].exits.push_back(maker_.piece());
        piece.end = leaves && id == loop->first ? Piece::End::Tests : Piece::End::Branches;
        piece.test = maker_.add({.kind = Node::Kind::Test, .inputs = {condition}});
    }

    Term termOf(const Operand& operand, bool fromLaunch = false) {
        if (operand.isRegister())
            return values_[operand.bits];
        const Target target = facts_.targets.of(operand);
        if (target.array != kNone) {
            const std::uint64_t start = pointerTo(target.array);
            return {maker_.given(start, target).node, operand.bits - start};
        }
        return fromLaunch ? maker_.given(operand.bits) : Term{kNone, operand.bits};
    }

    Term anyOf(std::vector<Term> inputs) {
        return {maker_.add({.kind = Node::Kind::Join, .inputs = std::move(inputs)})};
    }

    void copyInstruction(const Instruction& each) {
        std::vector<Term> inputs;
        inputs.reserve(each.operands.size());
        for (std::size_t at = 0; at < each.operands.size(); ++at)
            inputs.push_back(termOf(each.operands[at], at < 8 && (each.fromLaunch >> at & 1) != 0));
        if (isArithmetic(each)) {
            const Reg result = each.results[0];
            values_[result] =
                maker_.compute(each, facts_.targets.of(Operand::reg(result)), std::move(inputs));
            return;
        }
        if (isAccess(each.opcode) && each.site == kNoSite)
            return accessRegisters(each, inputs);
        const bool accesses = isAccess(each.opcode);
        for (std::size_t at = accesses ? 1 : 0; at < inputs.size(); ++at)
            inputs[at] = maker_.plain(inputs[at], each.type);
        const NodeId id =
            maker_.add({.kind = accesses ? Node::Kind::Access : Node::Kind::Effect,
                        .operation = operationOf(each),
                        .inputs = std::move(inputs),
                        .instruction = &each,
                        .target = accesses ? facts_.targets.ofAccess(each) : Target{}});
        for (const Reg result : each.results)
            values_[result] = each.results.size() == 1 ? Term{id} : anyOf({{id}});
        if (ordersMemory(each))
            memory_.forgetAll();
        else if (accesses)
            followMemory(id);
    }

    /// Code that has been compiled has no access left that could go, except to constants.
    void followMemory(NodeId id) {
        Node& node = code_.nodes[id];
        const Instruction& access = *node.instruction;
        const Term address = node.inputs[0];
        const Site& site = kernel_.sites[access.site];
        if (node.target.space == Space::Constant && !address.isConstant() &&
            code_.nodes[address.node].kind == Node::Kind::Given)
            node.atHand = true;
        if (!kernel_.isAsWritten)
            return;
        if (writesMemory(access))
            memory_.forgetChangedBy(address, site.bytes, node.target);
        const bool ordinary = site.cacheOp == CacheOp::Default || site.cacheOp == CacheOp::Nc;
        node.adjustable = ordinary;
        const int bytes = bytesOf(access.type);
        const auto placeOf = [&](std::size_t element) {
            return Term{address.node, address.offset + element * bytes};
        };
        for (std::size_t at = 1;
             ordinary && access.opcode == Opcode::Store && at < node.inputs.size(); ++at)
            memory_.note(placeOf(at - 1), bytes, node.target, node.inputs[at]);
        if (!ordinary || access.opcode != Opcode::Load || node.inputs.size() > 1)
            return;
        std::size_t known = 0;
        for (std::size_t at = 0; at < access.results.size(); ++at) {
            const ValuesInMemory::Entry* entry = memory_.find(placeOf(at), bytes);
            if (entry != nullptr && maker_.hasPassed(entry->piece)) {
                values_[access.results[at]] = entry->value;
                ++known;
            } else {
                memory_.note(placeOf(at), bytes, node.target, values_[access.results[at]]);
            }
        }
        node.atHand |= known == access.results.size();
        if (!node.atHand && movesOutOfLoop(node)) {
            node.atHand = true;
            node.since = code_.loops[maker_.loop()].first - 1;
            writes_.movedLoads.push_back({id});
        }
    }

    bool movesOutOfLoop(const Node& load) const {
        if (maker_.loop() == kNone || writes_.orders)
            return false;
        return code_.isFixedIn(code_.loops[maker_.loop()], load.inputs[0]) &&
               std::ranges::none_of(writes_.stores, [&](const Target& store) {
                   return mayChange(store, load.target);
               });
    }

    /// An access without a site is to an array that lies in registers.
    void accessRegisters(const Instruction& access, const std::vector<Term>& inputs) {
        const Term address = inputs[0];
        const int bytes = bytesOf(access.type);
        if (maker_.loop() != kNone)
            code_.loops[maker_.loop()].indexesRegisters |=
                !code_.isFixedIn(code_.loops[maker_.loop()], address);
        for (std::size_t at = 0; at < access.results.size(); ++at) {
            const auto* entry =
                registerArrays_.find({address.node, address.offset + at * bytes}, bytes);
            values_[access.results[at]] = entry == nullptr                 ? anyOf({})
                                          : maker_.hasPassed(entry->piece) ? entry->value
                                                                           : anyOf({entry->value});
        }
        if (access.opcode != Opcode::Store)
            return;
        const Target target = facts_.targets.ofAccess(access);
        for (std::size_t at = 1; at < inputs.size(); ++at) {
            const Term place{address.node, address.offset + (at - 1) * bytes};
            registerArrays_.forgetChangedBy(place, bytes, target);
            registerArrays_.note(place, bytes, target, inputs[at]);
        }
        maker_.add({.kind = Node::Kind::Keep, .inputs = {inputs.begin() + 1, inputs.end()}});
    }

    const KernelFacts& facts_;
    const Kernel& kernel_;
    const Unrollings& unrollings_;
    UnrolledCode code_;
    NodeMaker maker_{code_};
    ValuesInMemory memory_{maker_};
    ValuesInMemory registerArrays_{maker_};
    std::vector<Term> values_;               ///< By register.
    std::vector<std::vector<Way>> arriving_; ///< By block.
    LoopPath path_;
    LoopWrites writes_;
};

} // namespace

KernelFacts::KernelFacts(const Kernel& kernel, const Launch& launch,
                         const std::vector<Array>& arrays)
    : kernel(kernel), targets(kernel, launch, arrays), loopEnds(kernel.blocks.size(), kNone),
      variables(kernel.blocks.size()) {
    std::vector<int> writers(kernel.registerCount);
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
        for (const BlockId next : successorsOf(kernel.blocks[id])) {
            if (next <= id)
                loopEnds[next] = id;
        }
        for (const Instruction& each : kernel.blocks[id].instructions) {
            for (const Reg result : each.results)
                ++writers[result];
        }
    }
    const Liveness liveness(kernel);
    std::size_t count = 0;
    for (Reg reg = 0; reg < kernel.registerCount; ++reg) {
        const std::uint32_t number = liveness.numberOf(reg);
        if (number == Liveness::kTemporary ||
            writers[reg] + (liveness.isLive(0, number) ? 1 : 0) < 2)
            continue;
        for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
            if (liveness.isLive(id, number))
                variables[id].push_back(reg);
            count += liveness.isLive(id, number) ? 1 : 0;
        }
        if (count > kMostLiveVariables)
            throw InputError("the kernel has too many branches and variables to analyse", {},
                             InputError::Kind::Limit);
    }
}

UnrolledCode unroll(const KernelFacts& facts, const Unrollings& unrollings) {
    return Unroller(facts, unrollings).run();
}

} // namespace warpscope::ir::timing
