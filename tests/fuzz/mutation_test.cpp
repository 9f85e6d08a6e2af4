// A quick, repeatable slice of what scripts/fuzz does at length.

#include "tests/fuzz/fuzz_targets.h"
#include "tests/support/test.h"

#include <random>
#include <sstream>

using namespace warpscope::test;

namespace {

constexpr int kMutantsPerTarget = 250;
constexpr std::size_t kMaxSeedsPerTarget = 12;

std::vector<std::string> filesMatching(const std::string& pattern) {
    const std::filesystem::path path = projectPath(pattern);
    std::vector<std::string> files;
    for (const QString& name :
         QDir(path.parent_path()).entryList({path.filename().string().c_str()}, QDir::Files))
        files.push_back(readFile(path.parent_path() / name.toStdString()));
    return files;
}

std::vector<std::string> seedsOf(const std::string& target) {
    std::vector<std::string> seeds;
    std::istringstream list(readFile(projectPath("tests/fuzz/seeds.txt")));
    for (std::string name, pattern; list >> name >> pattern;) {
        for (std::string& file :
             name == target ? filesMatching(pattern) : std::vector<std::string>())
            seeds.push_back(std::move(file));
    }
    return seeds;
}

std::string mutated(std::string text, std::mt19937& random) {
    constexpr std::array awkward{
        "0",    "-1", "4294967296", "18446744073709551615", "1e308", "\"", "(", "{", "[", ",", "\n",
        "\xFF", "#",  "0x"};
    for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const std::size_t at = random() % text.size();
        const std::size_t length = 1 + random() % 12;
        const std::size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
        const std::string piece = text.substr(random() % text.size(), length);
        const char* word = awkward[random() % awkward.size()];
        switch (random() % 6) {
        case 0:
            text.erase(at, length);
            break;
        case 1:
            text.insert(at, piece);
            break;
        case 2:
            text[at] = static_cast<char>(random());
            break;
        case 3:
            text.resize(at);
            break;
        default:
            text.replace(digit, 1, word);
        }
    }
    return text;
}

} // namespace

class MutationTest : public QObject {
    Q_OBJECT

private slots:
    void damagedInputIsRunOrRefused_data() {
        QTest::addColumn<QString>("name");
        for (const auto& [name, target] : fuzzTargets())
            QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }

    void damagedInputIsRunOrRefused() {
        QFETCH(QString, name);
        const FuzzTarget& target = fuzzTargets().at(name.toStdString());
        std::vector<std::string> seeds = seedsOf(name.toStdString());
        QVERIFY(!seeds.empty());
        seeds.resize(std::min(seeds.size(), kMaxSeedsPerTarget));
        for (const std::string& seed : seeds)
            QVERIFY2(target(seed), seed.c_str());

        std::mt19937 random(1);
        int refused = 0;
        for (int mutant = 0; mutant < kMutantsPerTarget; ++mutant) {
            const std::string input = mutated(seeds[mutant % seeds.size()], random);
            try {
                refused += target(input) ? 0 : 1;
            } catch (const std::exception& fault) {
                QFAIL(qPrintable(QString::fromStdString(fault.what() + (" on:\n" + input))));
            }
        }
        QVERIFY(refused > 0 && refused < kMutantsPerTarget);
        for (const std::string& finding :
             filesMatching("tests/fuzz/findings/" + name.toStdString() + "-*"))
            QVERIFY_THROWS_NO_EXCEPTION(target(finding));
    }
};

WARPSCOPE_TEST(MutationTest)
#include "mutation_test.moc"
