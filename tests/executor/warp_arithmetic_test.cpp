#include "model/executor/lane_arithmetic.h"
#include "model/executor/warp_arithmetic.h"
#include "tests/support/test.h"

#include <rapidcheck.h>

#include <random>

using namespace warpscope;
using namespace warpscope::ir;

namespace {

/// Lanes in a regular pattern, near the places where some type wraps.
Lanes awkwardLanes(std::mt19937_64& random) {
    constexpr std::array<std::uint64_t, 8> edges{0,          128,        256,        1 << 16,
                                                 1ULL << 31, 1ULL << 32, 1ULL << 62, 1ULL << 63};
    constexpr std::array<std::int64_t, 8> strides{0, 0, 0, 1, 1, -1, 33, 1 << 28};
    const std::uint64_t base =
        random() % 2 == 0 ? random() % 40 : edges[random() % edges.size()] + random() % 80 - 40;
    const std::int64_t stride = strides[random() % strides.size()];
    const int period = 4 << random() % 4;
    Lanes lanes;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        lanes[lane] = base + lane % period * stride;
    return lanes;
}

Operation randomIntegerOperation(std::mt19937_64& random) {
    const auto integerType = [&] { return static_cast<Type>(1 + random() % 8); };
    return {static_cast<Opcode>(random() % static_cast<int>(Opcode::Math)), integerType(), 0,
            integerType()};
}

bool agreesWithEvaluate(const Operation& operation, const std::array<Lanes, 3>& in,
                        const Lanes& out) {
    for (int lane = 0; lane < kWarpLanes; ++lane)
        if (extend(resultType(operation), out[lane]) !=
            evaluate(operation, in[0][lane], in[1][lane], in[2][lane]))
            return false;
    return true;
}

WarpValue byPattern(WarpArithmetic& arithmetic, std::uint32_t step, const Operation& operation,
                    const std::array<WarpValue, 3>& in) {
    const Opcode opcode = operation.opcode;
    if (opcode == Opcode::Mul)
        return arithmetic.multiply(step, operation, in[0], in[1]);
    if (opcode >= Opcode::Equal && opcode <= Opcode::GreaterEqual) {
        if (in[0].isUniform() && in[1].isUniform())
            return {UniformComparison(operation)(in[0].base, in[1].base)};
        if (const WarpValue truth = compareRanges(operation, in[0], in[1]); truth != kScattered)
            return truth;
    }
    return arithmetic.apply(step, operation, in[0], in[1], in[2]);
}

} // namespace

class WarpArithmeticTest : public QObject {
    Q_OBJECT

private slots:
    void aPatternKeepsItsAddressWhileTheTableGrows() {
        constexpr std::uint64_t kPatterns = 3000;
        PatternTable table;
        int allowance = kPatterns + 1;
        const auto withStride = [&](std::uint64_t stride) {
            Lanes lanes;
            for (int lane = 0; lane < kWarpLanes; ++lane)
                lanes[lane] = lane * stride;
            return table.intern(lanes, allowance).pattern;
        };
        std::vector<const Pattern*> first(kPatterns);
        for (std::uint64_t each = 0; each < kPatterns; ++each)
            first[each] = withStride(each + 1);
        for (std::uint64_t each = 0; each < kPatterns; ++each)
            QVERIFY(withStride(each + 1) == first[each] && first[each]->offsets[1] == each + 1);
    }

    void fastPathsAgreeWithThePlainRule() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            constexpr std::uint32_t steps = 40;
            std::mt19937_64 random(seed);
            WarpArithmetic arithmetic(steps);
            int patterned = 0;
            for (std::uint32_t step = 0; step < steps; ++step) {
                const Operation operation = randomIntegerOperation(random);
                for (int repeat = 0; repeat < 20; ++repeat) {
                    const std::array in{awkwardLanes(random), awkwardLanes(random),
                                        awkwardLanes(random)};
                    RC_ASSERT(agreesWithEvaluate(operation, in,
                                                 evaluateLanes(operation, in[0], in[1], in[2])));
                    const WarpValue result =
                        byPattern(arithmetic, step, operation,
                                  {arithmetic.intern(step, in[0]), arithmetic.intern(step, in[1]),
                                   arithmetic.intern(step, in[2])});
                    if (result.pattern == nullptr)
                        continue;
                    RC_ASSERT(agreesWithEvaluate(operation, in, result.lanes()));
                    ++patterned;
                }
            }
            RC_ASSERT(patterned > 400);
        }));
    }

    void linearStepsAgreeWithThePlainRule() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            std::mt19937_64 random(seed);
            WarpArithmetic arithmetic(1);
            const auto from = static_cast<Type>(random() % 9);
            const std::uint64_t factor = random() % 9 - 2;
            int repeated = 0;
            for (int round = 0; round < 60; ++round) {
                WarpValue a = arithmetic.intern(0, awkwardLanes(random));
                const WarpValue c = arithmetic.intern(0, awkwardLanes(random));
                // Small moves take the pattern up to the place where its type wraps, and over it.
                for (int move = 0; move < 30; ++move, a.base += random() % 4) {
                    Lanes expected;
                    for (int lane = 0; lane < kWarpLanes; ++lane)
                        expected[lane] = extend(from, a.lanes()[lane]) * factor + c.lanes()[lane];
                    RC_ASSERT(linearLanes(from, factor, a.lanes(), c.lanes()) == expected);
                    WarpValue result = arithmetic.linearAsBefore(0, a, c);
                    repeated += result.pattern != nullptr ? 1 : 0;
                    if (result.pattern == nullptr)
                        result = arithmetic.linear(0, from, factor, a, c);
                    if (result.pattern != nullptr)
                        RC_ASSERT(result.lanes() == expected);
                }
            }
            RC_ASSERT(repeated > 100);
        }));
    }

    void equalOffsetsShareOnePattern() {
        PatternTable table;
        int allowance = 2;
        Lanes lanes;
        std::iota(lanes.begin(), lanes.end(), 7);
        const WarpValue first = table.intern(lanes, allowance);
        std::iota(lanes.begin(), lanes.end(), 100);
        QCOMPARE(table.intern(lanes, allowance), (WarpValue{100, first.pattern}));
        lanes[3] = 0;
        QVERIFY(table.intern(lanes, allowance).pattern != first.pattern);
        lanes[4] = 0;
        QCOMPARE(table.intern(lanes, allowance), kScattered);
    }
};

WARPSCOPE_TEST(WarpArithmeticTest)
#include "warp_arithmetic_test.moc"
