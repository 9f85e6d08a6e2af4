#include "model/paste/cleaning.h"
#include "model/paste/notebook.h"
#include "model/scenario/directive_edits.h"
#include "tests/paste/pasted.h"

using namespace warpscope;

namespace {

/// With ' for each of the quotes, which moc cannot read in a raw string.
QString scriptOf(const char* text) {
    return QString(text).replace('\'', '"');
}

const char* const kCupyScript = R"(import cupy as cp
STEP = 2
n = 1 << 7
kernel = cp.RawKernel(f'''
extern 'C' __global__ void k(float* v, int n) {{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < n) v[{STEP} * t] = 1;
}}''', 'k')
v = cp.zeros(STEP * n, dtype=cp.float32)
kernel(((n + 63) // 64,), (64,), (v, cp.int32(n)))
)";

} // namespace

class PythonTest : public QObject {
    Q_OBJECT

private slots:
    /// In each, 4 warps store floats that lie 8 bytes apart, in 8 sectors a warp.
    void aScriptGivesItsKernelAndItsLaunch_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("CuPy, f-string") << scriptOf(kCupyScript);
        QTest::newRow("PyCUDA, names after %")
            << scriptOf(R"(from pycuda.compiler import SourceModule
template = '''
#define STEP %(step)d
__global__ void k(%(T)s* v) { v[STEP * (threadIdx.x %% %(WIDTH)s + 32 * threadIdx.y)] = 1; }
'''
WIDTH, rows = 32, 4
mod = SourceModule(template % {'step': 2, 'T': 'float', 'WIDTH': WIDTH})
k = mod.get_function('k')
k(drv.Out(v), block=(WIDTH, rows, 1))
)");
        QTest::newRow("values longer than their gaps") << scriptOf(R"(import pycuda
size = 100000
code = '''__global__ void k(%s* v) { v[(2 * threadIdx.x) %% %d] = 1; }''' % ('float', size)
SourceModule(code).get_function('k')(v, block=(128, 1, 1), grid=(1, 1))
)");
        QTest::newRow("format, within words") << scriptOf(R"(import cupy
source = r'''__global__ void k_{name}(float{0}* v) {{ v[threadIdx.x].x = 1; }}'''
a = cupy.zeros((4, 32))
module = cupy.RawModule(code=source.format(2, name='pairs'))
k = module.get_function('k_pairs')
k(grid=(a.shape[0],), block=(a.size // 4,), args=(a,))
)");
        QTest::newRow("Template, and a flag") << scriptOf(R"(import string
source = string.Template('''__global__ void k(${real}* v) { v[$step * SCALE * threadIdx.x] = 1; }''')
k = RawKernel(source.substitute(real='float', step=1), 'k', options=('-DSCALE=2',))
k((2,), (64,), (v,))
)");
        QTest::newRow("short strings in a sum") << scriptOf(R"(import cupy
step = 2
k = cupy.RawKernel('extern \'C\' __global__ void k(float* v) {\n'
                   '  v[' + str(step) + ' * threadIdx.x] = 1; // a store\n }', 'k')
k((1,), (128,), (v,))
)");
        QTest::newRow("load_inline")
            << scriptOf(R"(from torch.utils.cpp_extension import load_inline
cuda_source = '''
__global__ void k(float* v) { v[2 * threadIdx.x] = 1; }
torch::Tensor run(torch::Tensor x) { k<<<2, 64>>>(x.data_ptr<float>()); return x; }
'''
module = load_inline('m', cpp_sources='torch::Tensor run(torch::Tensor x);', cuda_sources=cuda_source)
)");
        QTest::newRow("a notebook")
            << QString::fromStdString(*paste::scriptOfNotebook(scriptOf(R"({'cells': [
 {'cell_type': 'markdown', 'source': ['A __global__ void function runs on the GPU.']},
 {'cell_type': 'code', 'source': '!pip install nvcc4jupyter\n%load_ext nvcc4jupyter'},
 {'cell_type': 'code', 'outputs': [{'text': ['done']}], 'source': ['%%cuda\n',
   '__global__ void k(float* v) { v[2 * threadIdx.x] = 1; }\n', 'int main() { k<<<1, 128>>>(v); }']},
 {'cell_type': 'code', 'source': ['print(1)']}], 'nbformat': 4})")
                                                                   .toStdString()));
    }
    void aScriptGivesItsKernelAndItsLaunch() {
        QFETCH(QString, text);
        const Run run = test::runPasted(text);
        QVERIFY2(run.complete(), qPrintable(test::listed(run.diagnostics)));
        QCOMPARE(test::counterOf(run, "global.store.requests"), 4);
        QCOMPARE(test::counterOf(run, "global.store.sectors"), 32);
        QVERIFY2(run.outline.assumptions.empty(), qPrintable(test::listed(run.diagnostics)));
    }

    void accessesKeepTheirPlacesInTheScript() {
        QCOMPARE(test::textAtStore(test::runPasted(scriptOf(kCupyScript))),
                 std::string("v[{STEP} * t]"));
    }

    void theCompilerGetsTheString() {
        if (!test::canCompile())
            QSKIP("NVRTC was not found");
        QCOMPARE(test::counterOf(test::runPasted(scriptOf(kCupyScript), {}, Compiler::Nvrtc),
                                 "global.store.sectors"),
                 32);
    }

    void aDefineSetsAVariableOfTheScript() {
        // 256 threads, 16 bytes apart.
        const Run run = test::runPasted(scriptOf(kCupyScript), "STEP=4 n=256");
        QCOMPARE(test::counterOf(run, "global.store.sectors"), 128);
        QVERIFY(!test::says(run, "no-effect"));
    }

    /// In each, 4 warps store floats that lie 16 bytes apart, in 16 sectors a warp.
    void aValueIsReadInAnyNotation() {
        for (const char* setting :
             {"STEP = 0b100", "STEP = 0o10 - 4", "STEP = 0XF - 11", "STEP = 1; STEP = 4",
              "STEP = 1\n# //@ param STEP = 2 * 2 in 1..8"}) {
            const Run run = test::runPasted(scriptOf(kCupyScript).replace("STEP = 2", setting));
            QVERIFY2(test::counterOf(run, "global.store.sectors") == 64, setting);
        }
        QCOMPARE(test::counterOf(test::runPasted(scriptOf(kCupyScript), "STEP=1<<2"),
                                 "global.store.sectors"),
                 64);
    }

    void aGapIsFilledInTheBaseThatItsFormatAsksFor() {
        for (const char* string : {"f'__global__ void k(int* v) {{ v[0x{MASK:x}] = 1; }}'",
                                   "'__global__ void k(int* v) { v[0x%x] = 1; }' % MASK"}) {
            const std::string script = std::string("import cupy\nMASK = 31\ncode = ") + string;
            QVERIFY2(paste::cleaned(script).text.find("0x1f") != std::string::npos, string);
        }
    }

    void aNameThatAnEarlierBlockMayHaveSetIsAssumed() {
        const Run run = test::runPasted(scriptOf(R"(import cupy
step = 1
if wide:
    step = 8
def launch():
    code = f'__global__ void k(int* v) {{ v[{step} * threadIdx.x] = 1; }}'
)"));
        QCOMPARE(std::ranges::count(run.outline.assumptions, "step", &Assumption::name), 1);
    }

    void aValueThatVariesIsAssumed() {
        for (const char* setting :
             {"STEP = int(sys.argv[1])", "STEP = 2\nif wide:\n    STEP = 8",
              "for STEP in (1, 2): pass", "STEP = 2\nif wide: STEP = 8", "STEP = 2\nSTEP **= 2",
              "STEP = 3\nSTEP &= ~1", "STEP = 2\nwith steps() as STEP: pass",
              "STEP = len([k for k in range(4)])", "all = [1]\nall.append(2)\nSTEP = len(all)",
              "both = [1, 1]\nboth[0] = 8\nSTEP = both[0]",
              "STEP = cp.zeros(8).reshape((-1, 4)).size"}) {
            const Run run = test::runPasted(scriptOf(kCupyScript).replace("STEP = 2", setting));
            QVERIFY2(std::ranges::count(run.outline.assumptions, "STEP", &Assumption::name) == 1,
                     setting);
        }
    }

    void aGridFollowsASizeThatIsNotKnown() {
        const Run run = test::runPasted(scriptOf(kCupyScript).replace("1 << 7", "len(load())"));
        const auto n = std::ranges::find(run.outline.parameters, "n", &Parameter::name);
        QVERIFY2(n != run.outline.parameters.end(), qPrintable(test::listed(run.diagnostics)));
        QCOMPARE(static_cast<std::int64_t>(run.report.launches[0].shape.grid.x),
                 (n->value + 63) / 64);
    }

    void whatPythonWouldRefuseIsRefused() {
        QVERIFY(test::runPasted(scriptOf("import cupy\ncode = '''__global__ void k(%s* v) { "
                                         "v[threadIdx.x % 2] = 0; }''' % 'int'"))
                    .failed());
    }

    void aDirectiveLeavesTheScriptValidPython() {
        const std::string once = withDirective(scriptOf(kCupyScript).toStdString(), "arch", "k40");
        const std::string twice = withDirective(once, "arch", "sm_70");
        QCOMPARE(twice, scriptOf(kCupyScript).toStdString() + "# //@ arch sm_70\n");
        QCOMPARE(*readPreamble({twice}).settings.arch, std::string("sm_70"));
    }

    void aDamagedNotebookIsRefused() {
        QVERIFY_THROWS_EXCEPTION(
            InputError, paste::scriptOfNotebook("{\"cells\": [{\"cell_type\": \"code\", \"sou"));
        QVERIFY(!paste::scriptOfNotebook("{ a[i] = 0; }"));
    }
};

WARPSCOPE_TEST(PythonTest)
#include "python_test.moc"
