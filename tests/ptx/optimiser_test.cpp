// Our imitation of the compiler, which Auto uses where NVRTC is missing. Where NVRTC is present, it
// must give the same requests.

#include "tests/ptx/ptx_support.h"

#include <random>

using namespace warpscope;
using namespace warpscope::test;

namespace {

/// One warp runs the body. `t` is the lane, and `n` is 10 but unknown to the compiler.
std::string kernelAround(std::string_view body, std::string_view restriction = "") {
    return fmt::format(
        "__global__ void k(float* {0} c, const float* {0} a, const float4* v, int* at, "
        "int n) {{ int t = threadIdx.x;\n{1}\n}}\n"
        "//@ buffer float c[4096]\n//@ buffer float a[4096] = i % 5 - 2\n"
        "//@ buffer float v[4096]\n//@ buffer int at[64] = i\n"
        "//@ launch k<<<1, 32>>>(c, a, v, at, 10)\n",
        restriction, body);
}

/// The body reads `s` into `sum`.
std::string readingShared(std::string_view declaration, std::string_view body) {
    return kernelAround(
        fmt::format("{} s[512]; for (int j = 0; j < 16; ++j) s[32 * j + t] = a[t + j];"
                    "__syncthreads(); float sum = 0;\n{}\nc[t] = sum;",
                    declaration, body));
}

/// Loops and branches around accesses that may repeat, overlap and merge. Each thread keeps to its
/// own 16 elements, so that the results are defined.
class RandomAccesses {
public:
    explicit RandomAccesses(unsigned seed) : random(seed) {}

    std::string text() {
        const bool restricted = below(2) == 0;
        std::string body;
        for (int i = 0; i < 4; ++i)
            body += statement(2, "n");
        return fmt::format(
            "__global__ void k(int* {0} p, int* {0} q, int* out, int n) {{\n"
            "__shared__ int s[512]; int r[16]; int t = threadIdx.x, x = t, y = 1;\n"
            "for (int j = 0; j < 16; ++j) {{ s[16 * t + j] = t + j; r[j] = j; }}\n{1}"
            "for (int j = 0; j < 16; ++j) out[16 * t + j] = s[16 * t + j] + r[j] + x + 3 * y;\n}}\n"
            "//@ buffer int p[512] = i * 7\n//@ buffer int q[512] = i % 11\n"
            "//@ buffer int out[512]\n//@ launch k<<<1, 32>>>(p, {2}, out, 6)\n",
            restricted ? "__restrict__" : "", body, restricted ? "q" : "p");
    }

private:
    unsigned below(std::size_t count) { return random() % count; }
    std::string oneOf(const std::vector<std::string>& choices) {
        return choices[below(choices.size())];
    }

    std::string element(const std::string& counter) {
        const std::string index =
            oneOf({"0", "1", "2", "3", "5", counter, counter, counter + " + 1", "(x & 15)"});
        const std::string array = oneOf({"p", "q", "s", "s", "r"});
        return fmt::format("{}[{}{}]", array, array == "r" ? "" : "16 * t + ", index);
    }

    std::string statement(int depth, const std::string& counter) {
        const std::string a = element(counter);
        const std::string b = element(counter);
        if (depth == 0 || below(4) == 0)
            return fmt::format(
                fmt::runtime(oneOf({"{0} += {1};\n", "{0} = x;\n", "x += {0} - {1};\n",
                                    "{{ int z = x; x = y ^ {0}; y = z; }}\n",
                                    "y += atomicAdd(&q[16 * t], {0});\n"})),
                a, b);
        const std::string own = fmt::format("i{}", depth);
        const std::string shape =
            oneOf({"for (int {0} = 0; {0} < 4; ++{0}) {{\n{1}{2}}}\n",
                   "for (int {0} = 0; {0} < n; ++{0}) {{\n{1}{2}}}\n",
                   "for (unsigned {0} = t % 7; {0} > 0; --{0}) {{\n{1}{2}}}\n",
                   "for (int {0} = 0; {0} < 5; ++{0}) {{\n{1}if (x % 5 == 0) break;\n{2}}}\n",
                   "for (int {0} = 1; {0} <= n; {0} += 2) {{\n{1}if (x & 1) continue;\n{2}}}\n",
                   "{{ int {0} = 0; do {{\n{1}{2}}} while (++{0} < t % 9); }}\n",
                   "{{ int {0} = 2; if (x & 2) {{\n{1}{3} = y;\n}} else {{\n{2}{3} = x;\n}} }}\n"});
        const std::string first = statement(depth - 1, own);
        return fmt::format(fmt::runtime(shape), own, first, statement(depth - 1, own), a);
    }

    std::mt19937 random;
};

} // namespace

class OptimiserTest : public QObject {
    Q_OBJECT

    static void addCase(const char* rule, const std::string& text, Space space, const char* loads,
                        const char* stores) {
        QTest::newRow(rule) << QString::fromStdString(text) << static_cast<int>(space)
                            << QString("%1; %2").arg(loads, stores);
    }

private slots:
    void requestsAreTheCompilers_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("space");
        QTest::addColumn<QString>("widths"); // Of the loads, and of the stores.
        const auto shared = [](const char* rule, const char* body, const char* loads,
                               const char* declaration = "__shared__ float") {
            addCase(rule, readingShared(declaration, body), Space::Shared, loads, "16x4");
        };
        shared("a short loop is unrolled and merged",
               "for (int j = 0; j < 4; ++j) sum += s[4 * t + j];", "1x16");
        shared("a pair merges", "sum = s[2 * t] * s[2 * t + 1];", "1x8");
        shared("three of four load all four", "sum = s[4 * t] + s[4 * t + 1] + s[4 * t + 2];",
               "1x16");
        shared("unproved alignment merges nothing", "for (int j = 0; j < 4; ++j) sum += s[t + j];",
               "4x4");
        shared("odd rows merge nothing", "for (int j = 0; j < 4; ++j) sum += s[5 * t + j];", "4x4");
        shared("a walking pointer merges",
               "const float* p = s + 8 * t; for (int m = 8; m--;) sum += *p++;", "2x16");
        shared("ten trips are two fours and two left over",
               "for (int j = 0; j < n; ++j) sum += s[j];", "2x4 2x16");
        shared("a rolled loop merges nothing",
               "#pragma unroll 1\nfor (int j = 0; j < 4; ++j) sum += s[4 * t + j];", "4x4");
        shared("volatile loads stay", "sum = s[2 * t] + s[2 * t + 1] + s[2 * t];", "3x4",
               "volatile __shared__ float");
        shared("a barrier parts two loads",
               "sum = s[2 * t]; __syncthreads(); sum += s[2 * t + 1] + s[2 * t + 2];", "3x4");

        const auto global = [](const char* rule, const char* body, const char* loads,
                               const char* stores, const char* restriction = "") {
            addCase(rule, kernelAround(body, restriction), Space::Global, loads, stores);
        };
        const char* sums = "for (int j = 0; j < n - 2; ++j) c[t] += a[32 * j + t];";
        global("a repeated load is made once", "c[t] = a[t] > 0 ? a[t] : a[t] * a[t];", "1x4",
               "1x4");
        global("a store that may alias repeats it", "c[t] = a[t]; c[t + 32] = a[t];", "2x4", "2x4");
        global("but not behind restrict", "c[t] = a[t]; c[t + 32] = a[t];", "1x4", "2x4",
               "__restrict__");
        global("a sum is loaded once and stored each trip", sums, "9x4", "8x4");
        global("a sum behind restrict is stored once", sums, "9x4", "1x4", "__restrict__");
        global("an invariant load leaves the loop",
               "float x = 0; for (int j = 0; j < n; ++j) x += a[32 * j + t] * a[at[t]]; c[t] = x;",
               "12x4", "1x4");
        global("a float pointer proves no alignment", "c[t] = a[2 * t] + a[2 * t + 1];", "2x4",
               "1x4");
        global("the members of a float4 merge", "c[t] = v[t].x + v[t].y + v[t].z + v[t].w;", "1x16",
               "1x4");
        global("a float4 shrinks to what is used", "float4 w = v[t]; c[t] = w.z + w.w;", "1x8",
               "1x4");
        global("both arms share their access",
               "if (t & 1) c[t] = a[t] + 1; else c[t] = a[t] * at[t];", "2x4", "1x4");
        global("a fence keeps both stores", "c[t] = 1; __threadfence(); c[t] = 2;", "", "2x4");
        global("an overwritten store goes", "c[t] = 1; c[t] = 2;", "", "1x4");
        global("a printed value is used", "printf(\"%f\", a[t]);", "1x4", "");
    }

    void requestsAreTheCompilers() {
        QFETCH(const QString, text);
        QFETCH(const int, space);
        for (const Compiler compiler : {Compiler::Optimised, Compiler::Auto}) {
            const Run run = runWith(compiler, {text.toStdString()});
            QCOMPARE(messagesOf(run, Severity::Warning), "");
            QTEST(widthsOf(run, static_cast<Space>(space), Op::Load) + "; " +
                      widthsOf(run, static_cast<Space>(space), Op::Store),
                  "widths");
        }
    }

    void randomKernelsStoreWhatTheyDoAsWritten() {
        const int kernels = std::max(60, qEnvironmentVariableIntValue("WARPSCOPE_RANDOM_KERNELS"));
        for (int seed = 1; seed <= kernels; ++seed) {
            Scenario scenario{RandomAccesses(seed).text()};
            const auto runAs = [&](Compiler compiler) {
                scenario.overrides.settings.compiler = compiler;
                return simulate(scenario, {.computeResults = true});
            };
            const Run written = runAs(Compiler::Builtin);
            const Run optimised = runAs(Compiler::Optimised);
            QCOMPARE(errorsOf(written) + messagesOf(optimised, Severity::Warning), "");
            QCOMPARE(optimised.outline.compiler, Compiler::Optimised);
            QVERIFY2(!written.resultDigests.empty() &&
                         written.resultDigests == optimised.resultDigests,
                     scenario.text.c_str());
        }
    }

    void theFirstGpusMergeNothing() {
        const std::string text =
            readingShared("__shared__ float", "sum = s[2 * t] * s[2 * t + 1];");
        for (const Compiler compiler : {Compiler::Optimised, Compiler::Auto})
            QCOMPARE(
                widthsOf(runWith(compiler, {text + "//@ arch sm_13\n"}), Space::Shared, Op::Load),
                "2x4");
    }
};

WARPSCOPE_TEST(OptimiserTest)
#include "optimiser_test.moc"
