#pragma once

// Runs host code forwards on values that are known in part, and notes the launches that it makes.
// It starts at main, at statements outside functions and at each function that nothing calls. The
// program is taken to have no arguments and to meet no errors.
//
// Nothing that it does can fail: a value that it cannot follow becomes unknown, or is kept with a
// Doubt. Its work is bounded, since long loops are summarised and long calls are given up.
//
// Read state/value.h, state/memory.h and state/paths.h first. The members below are grouped by the
// file that defines them.

#include "model/launch/host/follow/course.h"
#include "model/launch/host/follow/program.h"
#include "model/launch/host/state/calculator.h"

namespace warpscope::source::host {

Course followHostCode(HostProgram& program, const CourseOptions& options);

class Follower {
public:
    Follower(HostProgram& program, CourseOptions options);
    Course run();

private:
    using Kind = HostValue::Kind;
    using Flow = Paths::Flow;

    /// The function that is being followed.
    struct Activation {
        const Binding* names = nullptr;
        std::string_view scope;
        const HostType* owner = nullptr;
        Cell* self = nullptr;
        Cell* result = nullptr;
        bool returnsPlace = false;
        std::size_t site = 0; ///< Tells apart the chains of calls that lead here.
        bool isWarmUp = false;
    };

    struct Member {
        std::string_view name;
        const Token* token = nullptr;
        const HostType* type = nullptr;
        const Expr* initialiser = nullptr;
        const HostType* owner = nullptr;
        bool isReference = false;
    };

    /// A counting loop, as far as it has got: its variable steps `trips` more times from `start`.
    struct Count {
        Cell* variable = nullptr;
        HostValue start;
        std::int64_t step = 1;
        std::int64_t trips = 0;
        Doubt doubt;
    };

    /// The parts of a `for`, `while`, `do` or range loop, so that one routine can follow them all.
    struct Loop {
        const Stmt& statement;
        std::function<HostValue()> test;
        std::function<void()> body;
        std::function<void()> advance;
        std::function<std::optional<Count>()> count;
    };

    struct Call {
        std::string_view name; ///< Without its namespace.
        const Expr& expr;
        Arguments arguments;
        std::vector<HostValue> templateArguments;
    };

    // follower.cpp
    void declareVariables();
    void enter(const Item& item);
    void enter(const Routine& routine, const HostType* owner);
    void start(const std::function<void()>& follow);
    bool running() const;
    void bind(std::string_view name, const HostValue& value);
    std::optional<HostValue> find(const Name& name);
    std::optional<HostValue> findInClass(const HostType* type, const Name& name, Cell* self);
    std::optional<HostValue> findInFile(const Name& name);
    const Binding* namesOf(const Item& item, const std::vector<HostValue>& templateArguments);
    HostValue undeclared(const Name& name);
    std::optional<HostValue> inputNamed(const Token& name);

    // statements.cpp
    void execute(const Stmt& statement);
    void executeFrom(const Stmt& block, std::size_t first);
    void choose(const HostValue& condition, const Expr& test, const std::function<void()>& yes,
                const std::function<void()>& no);
    void glance(const void* key, const std::function<void()>& follow);
    void executeSwitch(const Stmt& statement);
    void executeReturn(const Stmt& statement);
    void skip(const Token* begin, const Token* end);
    void doubtOtherTargets(const HostValue& pointer);
    void doubtChanges(const Memory::Mark& since, const Doubt& reason);
    Doubt doubtOf(const HostValue& condition, const Expr& test) const;

    // loops.cpp
    void executeFor(const Stmt& statement);
    void executeRangeFor(const Stmt& statement);
    std::optional<Count> countOf(const Stmt& statement);
    void executeLoop(const Loop& loop);
    bool summariseWhole(const Loop& loop, const Count& count);
    Doubt iterate(const Loop& loop);
    void executeBody(const Loop& loop);
    bool summarise(const Loop& loop, const std::optional<Count>& count);
    void storeByFormula(const HostValue& place, const HostValue& value);

    // expressions.cpp
    HostValue evaluate(const Expr& expr);
    HostValue valueOf(const Expr& expr) { return load(evaluate(expr)); }
    HostValue evaluateNested(const Expr& expr);
    Arguments evaluateAll(std::span<const Expr* const> expressions);
    HostValue evaluatePrefix(const Expr& expr);
    HostValue evaluateBinary(const Expr& expr);
    HostValue evaluateLogical(const Expr& expr);
    HostValue evaluateConditional(const Expr& expr);
    HostValue evaluateIndex(const Expr& expr);
    HostValue evaluateSize(const Expr& expr);
    HostValue evaluateNew(const Expr& expr);
    HostValue evaluateLambda(const Expr& expr);
    HostValue update(const HostValue& place, std::string_view sign, const HostValue& operand);
    HostValue objectOf(const Expr& member);

    // objects.cpp
    HostValue load(const HostValue& value);
    HostValue addressOf(const HostValue& place);
    HostValue pointee(const HostValue& pointer);
    HostValue member(const HostValue& object, const Token& name);
    HostValue converted(const HostValue& value, const HostType* type);
    HostValue listOf(Arguments items);
    void assign(const HostValue& place, const HostValue& value);
    void assignElements(const HostValue& place, const Arguments& items);
    void copyObject(Cell& target, const Cell& source);
    void construct(Cell& object, const Arguments& arguments, bool braces);
    bool bindReference(Cell& reference, const Passed& target);
    HostValue partOf(const HostValue& whole, std::size_t index);
    HostValue unwrapped(const HostValue& value);
    void constructMembers(Cell& object, const HostType& type, bool zeroed);
    HostValue temporary(const HostType* type, const Arguments& arguments, bool braces);
    void forget(const HostValue& place);
    void forgetPointees(const HostValue& value);

    // declarations.cpp
    void declare(const Declaration& declaration);
    void declareVariable(const Declaration& declaration, const Declarator& declarator,
                         const HostType* type);
    void bindDeclared(const Declarator& declarator, const HostValue& variable);
    HostValue makeVariable(const Token& name, const TypeSyntax& syntax, const HostType* type,
                           const std::optional<HostValue>& value, bool constructs);
    const HostType* typeOf(const TypeSyntax& syntax, const TypeSyntax* base = nullptr,
                           const HostType* baseType = nullptr);
    const HostType* typeNamed(const Name& name);
    const HostType* defineClass(const TypeSyntax& syntax);
    const HostType* defineEnum(const TypeSyntax& syntax);
    const HostType* fromDevice(const CType& type);
    const HostType* pointerTo(const HostType* element);
    const HostType* arrayOf(const HostType* element, std::int64_t count);
    const std::vector<Member>& membersOf(const HostType& type);
    std::vector<HostValue> templateArgumentsOf(const Name& name);
    void bindTemplate(const Declaration& declaration, std::vector<HostValue> values);

    // calls.cpp
    HostValue evaluateCall(const Expr& expr);
    HostValue callMethod(const HostValue& object, Call call);
    HostValue callValue(const HostValue& callee, const Call& call);
    std::vector<Routine> methodsOf(const HostType& type, std::string_view name);
    const Routine* closest(std::span<const Routine> overloads, const Arguments& arguments,
                           const std::vector<HostValue>& templateArguments);
    static const Expr* defaultOf(std::span<const Routine> overloads, const Routine& routine,
                                 std::size_t parameter);
    HostValue invoke(const Routine& routine, const Callable& callee, const Arguments& given,
                     const Token& caller);
    void passArguments(const Routine& routine, const Arguments& arguments);
    void initialiseMembers(const Routine& constructor);
    HostValue callUnseen(const Call& call, const FunctionSyntax* prototype, bool byValue);
    void callBack(const HostValue& function, const Call& call, std::size_t position);

    // library.cpp
    std::optional<HostValue> callLibrary(const Call& call);
    std::optional<HostValue> callArithmetic(const Call& call);
    std::optional<HostValue> callMemory(const Call& call);
    HostValue callUndeclared(const Call& call);
    HostValue drawBetween(const HostValue& low, const HostValue& high);
    HostValue allocation(const HostValue& bytes, const HostType* element = nullptr);
    void copyBytes(const HostValue& to, const HostValue& from, const HostValue& bytes);
    void setBytes(const HostValue& to, const HostValue& byte, const HostValue& bytes);
    std::pair<HostValue, HostValue> rangeOf(const HostValue& container);
    HostValue argument(const Call& call, std::size_t index);

    // runtime.cpp
    bool callRuntime(const Call& call);
    bool callRuntimeMemory(const Call& call);
    bool callDeviceQuery(const Call& call);
    bool callOccupancy(const Call& call);
    bool callPreference(const Call& call);
    Cell* symbolStorage(const Passed& symbol);

    // textures.cpp
    std::optional<HostValue> callTextures(const Call& call);
    HostValue fieldOf(HostValue object, std::string_view path);
    HostValue channelDescription(const Call& call);
    bool readChannels(const HostValue& description, ir::Texture& texture);
    void allocateArray(const Call& call);
    bool callImageCopy(std::string_view name, const Call& call);
    void copyRows(const HostValue& to, const HostValue& toPitch, const HostValue& from,
                  const HostValue& fromPitch, const HostValue& rowBytes, const HostValue& rows);
    std::optional<HostTexture> textureOn(const HostValue& resource);
    void readSampling(const HostValue& description, HostTexture& made);
    void createTextureObject(const Call& call);
    void bindTextureReference(const Call& call);
    std::vector<HostTexture> texturesNow();

    // torch_tensors.cpp
    TensorSizes sizesOfAccessor(Span argument);
    TensorSizes sizesOfTensor(const Token& name, int links);
    TensorSizes sizesInList(const Token* opening);

    // tensor_maps.cpp
    std::optional<HostValue> callTensorMaps(const Call& call);
    std::optional<std::array<HostValue, 3>> clusterOf(const HostValue& configuration);

    // launches.cpp
    HostValue evaluateLaunch(const Expr& expr);
    bool callLaunch(const Call& call);
    void launch(const Expr& expr, const HostValue& kernel, const std::array<HostValue, 3>& shape,
                const Arguments& arguments,
                const std::optional<std::array<HostValue, 3>>& cluster = {});
    std::array<HostValue, 3> extentsOf(const HostValue& shape);
    void addParts(const HostValue& value, std::vector<LaunchPart>& parts);
    void record(HostLaunch made);
    HostLaunch takeValues(HostLaunch made);

    HostProgram& program;
    Context& c;
    const CourseOptions options;
    Course course;

    Memory memory;
    Calculator calculator;
    Paths paths{memory, options.contrary};
    Activation now;
    std::size_t workLimit = 0;
    int depth = 0;
    const Token* label = nullptr; ///< Where a goto leads.
    Doubt derailed; ///< Set by a goto that was not followed. Every later launch is in doubt.
    std::set<const void*> glanced;        ///< The dead code that has been searched for launches.
    std::set<const Token*> longFunctions; ///< The bodies of the calls that were given up.
    /// How many calls of each body are under way. A body that was ever called keeps its entry.
    std::unordered_map<const Token*, int> activeCalls;

    /// The counters and trips of the loops that are being summarised, the outermost first.
    std::vector<HostValue> counters;
    std::vector<std::int64_t> trips;
    int summaries = 0;
    double workSaved = 0;    ///< What the summarised loops would have cost trip by trip.
    bool rehearsing = false; ///< This will be undone, so launches are counted but not recorded.
    std::set<const Stmt*> launchingLoops;

    std::deque<Binding> bindings;
    std::deque<HostType> types;
    std::deque<Callable> callables;
    std::deque<Arguments> lists;
    std::deque<Token> memberTokens; ///< Names for x, y, z and w, which no source declares.
    std::map<std::pair<const Item*, std::string>, const Binding*> itemNames;
    std::unordered_map<const Cell*, HostValue> initialValues; ///< Of variables at file scope.
    std::set<Cell*> sharedVariables; ///< Globals that another file's functions can change.
    std::vector<HostValue> launchingLambdas;
    std::map<const Declarator*, HostValue> statics;
    std::map<std::string, HostValue> undeclaredNames;
    std::map<std::string, std::optional<HostValue>> inputs;
    std::map<const HostType*, const HostType*> pointerTypes;
    std::map<const Record*, const HostType*> recordTypes;
    std::map<const HostType*, std::vector<Member>> classMembers;
    std::map<std::string, Cell*> symbols;
    std::map<const Cell*, ir::Texture> cudaArrays; ///< Their sizes and texels.
    std::vector<HostValue>
        tensors; ///< Where those of tensor maps start. Any launch may write them.
    std::map<const Cell*, std::string> allocationNames; ///< Of the pointers that first held them.
    std::vector<HostTexture> textureObjects;
    /// By name: the reference, and the call that last bound it.
    std::map<std::string, std::pair<HostValue, const Expr*>> textureReferences;
    std::set<Cell*> surfaceMemory;                           ///< Any launch may write it.
    std::map<std::string, std::array<Cell*, 3>> preferences; ///< By kernel, as in Preferences.
};

} // namespace warpscope::source::host
