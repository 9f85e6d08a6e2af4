// Sequences of requests. The toy GPU's L1 has 4 sets of 4 ways and its L2 16 sets of 4, and line n
// lies in set n modulo their count.

#include "tests/memory/memory_support.h"
#include "tests/support/test.h"

using namespace warpscope;
using namespace warpscope::test;

class CacheRulesTest : public QObject {
    Q_OBJECT

    static bool hitsL1(const Outcome& outcome) {
        return outcome.tally.traffic.l1HitSectors == outcome.tally.demand.sectors;
    }

    static void touchLines(Bench& bench, int first, int count, int step = 1, Op op = Op::Load,
                           CacheOp cacheOp = CacheOp::Default) {
        for (int index = 0; index < count; ++index)
            bench.line(first + index * step, op, cacheOp);
    }

    static Request localWord(int word, Op op, CacheOp cacheOp = CacheOp::Default) {
        return Access{Space::Local, op, 4, cacheOp}.at(strided(0, 4 * word));
    }

private slots:
    void whatL1Caches_data() {
        QTest::addColumn<QString>("cached"); // Of: global, global with -dlcm=ca, local, __ldg.
        QTest::newRow("sm_13") << "----";
        QTest::newRow("sm_20") << "GCLN";
        QTest::newRow("sm_30") << "--L-";
        QTest::newRow("sm_35") << "-CLN";
        QTest::newRow("sm_50") << "---N";
        QTest::newRow("sm_52") << "-C-N";
        QTest::newRow("sm_60") << "GCLN";
        QTest::newRow("sm_61") << "-CLN";
        QTest::newRow("sm_90") << "GCLN";
    }

    void whatL1Caches() {
        const std::string arch = QTest::currentDataTag();
        const auto mark = [](const std::string& settings, Access access, const char* letter) {
            Bench bench(settings);
            bench.serve(access.at(strided(4)));
            return QString(hitsL1(bench.serve(access.at(strided(4)))) ? letter : "-");
        };
        QTEST(mark(arch, {}, "G") + mark(arch + " dlcm ca", {}, "C") +
                  mark(arch, {Space::Local}, "L") +
                  mark(arch, {Space::Global, Op::Load, 4, CacheOp::Nc}, "N"),
              "cached");
    }

    void operatorsThatBypassL1StillHitInL2() {
        for (const CacheOp cacheOp : {CacheOp::Cg, CacheOp::Cv, CacheOp::Volatile}) {
            Bench bench("sm_90");
            bench.line(0);
            const LineOutcome line = bench.line(0, Op::Load, cacheOp).lines[0];
            QCOMPARE(line.l1.cause, MissCause::Bypass);
            QCOMPARE(line.l2.hit, 0xF);
        }
    }

    void anExplicitOperatorWinsOverDlcm() {
        Bench bench("sm_90 dlcm cg");
        QCOMPARE(bench.line(0).path, Path::BypassL1);
        QCOMPARE(bench.line(0, Op::Load, CacheOp::Ca).path, Path::L1);
    }

    void theLeastRecentlyUsedLineIsEvicted() {
        Bench bench("toy");
        touchLines(bench, 0, 4, 4);
        QCOMPARE(bench.line(0).lines[0].l1.fetchedBy, RequestIndex{0});
        const Lookup lookup = bench.line(16).lines[0].l1;
        QCOMPARE(lookup.eviction.value().address, 4U * kLineBytes);
        QCOMPARE(lookup.eviction.value().fetchedBy, 1U);
        QCOMPARE(bench.caches.lineAt(CacheLevel::L1, 0, lookup.set, lookup.way).address,
                 16U * kLineBytes);
    }

    void missesSayWhy() {
        Bench bench("toy");
        QCOMPARE(bench.line(0).lines[0].l1.cause, MissCause::FirstTouch);
        touchLines(bench, 4, 4, 4);
        QCOMPARE(bench.line(0).lines[0].l1.cause, MissCause::SetConflict);
        touchLines(bench, 100, 16);
        QCOMPARE(bench.line(0).lines[0].l1.cause, MissCause::Capacity);
        bench.line(0, Op::Reduce);
        QCOMPARE(bench.line(0).lines[0].l1.cause, MissCause::InvalidatedByStore);
        bench.relaunch();
        const LineOutcome line = bench.line(0).lines[0];
        QCOMPARE(line.l1.cause, MissCause::InvalidatedAtLaunch);
        QCOMPARE(line.l2.hit, 0xF);
    }

    void aHitNeedsTagAndSector() {
        Bench bench("sm_70");
        bench.serve(Access{}.at(strided(0)));
        const Lookup lookup = bench.line(0).lines[0].l1;
        QCOMPARE(lookup.hit, 0b0001);
        QCOMPARE(lookup.cause, MissCause::FirstTouch);
    }

    void warpsShareTheirSmsL1AndAllShareL2() {
        Bench bench("sm_90");
        bench.line(0);
        QVERIFY(hitsL1(bench.line(0, Op::Load, CacheOp::Default, {1, 0, 3, 9})));
        const Traffic otherSm = bench.line(0, Op::Load, CacheOp::Default, {2, 1}).tally.traffic;
        QCOMPARE(otherSm.l1HitSectors, 0U);
        QCOMPARE(otherSm.l2ReadHitSectors, 4U);
    }

    void theSplitSetsTheCapacity() {
        for (const auto& [settings, lines] :
             {std::pair{"sm_20 l1 16", 128}, {"sm_20 l1 48", 384}, {"sm_35 l1 32 dlcm ca", 256}}) {
            Bench bench(settings);
            touchLines(bench, 0, lines);
            QVERIFY(hitsL1(bench.line(0)));
            touchLines(bench, lines, lines);
            QVERIFY(!hitsL1(bench.line(0)));
        }
    }

    void powerOfTwoStridesSpreadOverTheH100sL1() {
        for (const int step : {1, 16, 32, 1024}) {
            Bench bench("sm_90");
            touchLines(bench, 0, 1024, step);
            for (int index = 0; index < 1024; ++index)
                QVERIFY(hitsL1(bench.line(index * step)));
        }
    }

    void streamingLoadsEvictEachOtherFirst() {
        for (const CacheOp cacheOp : {CacheOp::Cs, CacheOp::Lu, CacheOp::NoAllocate}) {
            Bench bench("toy");
            bench.line(0);
            touchLines(bench, 4, 20, 4, Op::Load, cacheOp);
            QVERIFY(hitsL1(bench.line(0)));
            QCOMPARE(hitsL1(bench.line(72)), cacheOp != CacheOp::NoAllocate);
        }
    }

    void fermiStoresInvalidateAndVoltaStoresAllocate() {
        for (const auto& [arch, hits] : {std::pair{"sm_20", false}, {"sm_70", true}}) {
            Bench bench(arch);
            bench.line(0);
            QCOMPARE(bench.line(0, Op::Store).tally.traffic.l2WriteSectors, 4U);
            QCOMPARE(hitsL1(bench.line(0)), hits);
        }
    }

    void partlyWrittenSectorsAreFetchedOnlyWhenRead() {
        for (const auto& [arch, hits] : {std::pair{"sm_70", false}, {"sm_90", true}}) {
            Bench bench(arch);
            const Request store = Access{Space::Global, Op::Store}.at(strided(8));
            QCOMPARE(bench.serve(store).tally.traffic.dramReadSectors, 0U);
            const Outcome written = bench.serve(Access{}.at(strided(8)));
            const Outcome gaps = bench.serve(Access{}.at(strided(8, 4)));
            QCOMPARE(hitsL1(written), hits);
            QCOMPARE((hits ? gaps : written).tally.traffic.dramReadSectors, 8U);
        }
    }

    void twoStoresCanCompleteASector() {
        Bench bench("sm_35");
        bench.serve(Access{Space::Global, Op::Store}.at(strided(8)));
        bench.serve(Access{Space::Global, Op::Store}.at(strided(8, 4)));
        QCOMPARE(bench.line(1).tally.traffic.dramReadSectors, 0U);
    }

    void theH100CompletesOldPartlyWrittenLinesFromDram() {
        Hierarchy caches(machineOf("sm_90"), Hierarchy::Tracking::Counters);
        Tally total;
        for (std::uint64_t first = 0; first < 48000; first += kWarpLanes)
            total += caches.serve(
                Access{Space::Global, Op::Store}.at(strided(kLineBytes, first * kLineBytes)), {},
                0);
        QCOMPARE(total.traffic.dramReadSectors, 48000U - 45000);
    }

    void dirtySectorsReachDramOnEviction() {
        Bench bench("toy");
        QCOMPARE(bench.line(0, Op::Store).tally.traffic.dramWriteSectors, 0U);
        touchLines(bench, 16, 3, 16);
        const Outcome evicting = bench.line(64);
        QCOMPARE(evicting.tally.traffic.dramWriteSectors, 4U);
        QCOMPARE(evicting.lines[0].l2.eviction.value().writtenBack, 0xF);
    }

    void localLinesAreWrittenBackWhenGlobalLoadsEvictThem_data() {
        QTest::addColumn<int>("writtenBack");
        QTest::newRow("sm_20") << 4;
        QTest::newRow("sm_20 dlcm cg") << 0;
        QTest::newRow("sm_35") << 0;
        QTest::newRow("sm_35 dlcm ca") << 4;
    }

    void localLinesAreWrittenBackWhenGlobalLoadsEvictThem() {
        QFETCH(int, writtenBack);
        Bench bench(QTest::currentDataTag());
        std::uint64_t written = bench.serve(localWord(0, Op::Store)).tally.traffic.l2WriteSectors;
        for (int line = 0; line < 256; ++line)
            written += bench.line(line).tally.traffic.l2WriteSectors;
        QCOMPARE(static_cast<int>(written), writtenBack);
        const Outcome reread = bench.serve(localWord(0, Op::Load));
        QCOMPARE(hitsL1(reread), writtenBack == 0);
        QCOMPARE(reread.tally.traffic.dramReadSectors, 0U);
    }

    void aLastUseSavesTheWriteBack() {
        Bench bench("sm_20");
        bench.serve(localWord(0, Op::Store));
        bench.serve(localWord(0, Op::Load, CacheOp::Lu));
        for (int line = 0; line < 256; ++line)
            QCOMPARE(bench.line(line).tally.traffic.l2WriteSectors, 0U);
    }

    void eachWarpHasItsOwnLocalMemory() {
        for (const std::uint64_t frameBytes : {0, 8, 128, 1 << 19}) {
            Bench bench("sm_90");
            bench.caches.beginLaunch(
                occupancyOf(bench.caches.machine(), {{}, {}, 0, 0, frameBytes}));
            QCOMPARE(bench.serve(localWord(5, Op::Store)).tally.traffic.l2WriteSectors, 4U);
            QVERIFY(!hitsL1(bench.serve(localWord(5, Op::Load), {0, 0, 1, 1})));
            const Outcome outcome = bench.serve(localWord(5, Op::Load), {0, 131, 1, 63});
            const LocalPlace place = localPlaceOf(outcome.lines[0].address).value();
            QCOMPARE(std::tuple(place.sm, place.slot, place.frameOffset), std::tuple(131, 63, 20));
            QCOMPARE(outcome.addresses[3], outcome.lines[0].address + 12);
        }
    }

    void eachKeplerSchedulerHasItsOwnReadOnlyCache() {
        Bench bench("sm_35");
        bench.line(0, Op::Load, CacheOp::Nc);
        QVERIFY(hitsL1(bench.line(0, Op::Load, CacheOp::Nc, {0, 0, 4, 4})));
        const Outcome other = bench.line(0, Op::Load, CacheOp::Nc, {0, 0, 1, 1});
        QVERIFY(!hitsL1(other));
        const Lookup& lookup = other.lines[0].l1;
        QCOMPARE(bench.caches.lineAt(CacheLevel::ReadOnly, 0, lookup.set, lookup.way).fetchedBy,
                 2U);
    }

    void constantMemoryIsCachedApartFromGlobalMemory() {
        Bench bench("sm_35");
        bench.line(0);
        QCOMPARE(bench.serve(Access{Space::Constant}.at(strided(0))).tally.traffic.dramReadSectors,
                 2U);
        QVERIFY(hitsL1(bench.serve(Access{Space::Constant}.at(strided(0, 60)))));
    }

    void atomicsRunInL2() {
        const Traffic traffic =
            Bench("sm_70").serve(Access{Space::Global, Op::Atomic}.at(strided(0))).tally.traffic;
        QCOMPARE(traffic.l2AtomicSectors, 32U);
        QCOMPARE(traffic.dramReadSectors, 1U);
    }

    /// Full, its million lines would take more than eight bytes each.
    void anIdleHierarchyIsSmall() { QVERIFY(Bench("b200").caches.storageBytes() < 128 * 1024); }
};

WARPSCOPE_TEST(CacheRulesTest)
#include "cache_rules_test.moc"
