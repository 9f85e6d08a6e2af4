#pragma once

// Resolved types, laid out as nvcc lays them out on 64-bit Linux. An enum is its underlying type.

#include "model/cuda/syntax/tree.h"

namespace warpscope::source {

struct Record;
struct Scope;

struct CType {
    enum class Kind : std::uint8_t { Void, Scalar, Pointer, Array, Record };

    Kind kind = Kind::Void;
    ir::Type scalar = ir::Type::U64;
    bool isConst = false; ///< An array is qualified as its elements are.
    bool isVolatile = false;
    bool isRestrict = false;
    bool isReference = false;
    int depth = 0;           ///< Of pointers, arrays and structs within each other.
    std::uint64_t count = 0; ///< Of an array's elements, or zero if it is not known.
    std::shared_ptr<const CType> element;
    const Record* record = nullptr;
    /// From a typedef's attribute. It places members and variables, but nvcc does not let it
    /// change the width of an access. Zero keeps the type's own.
    std::uint32_t declaredAlignment = 0;
    std::uint32_t packedAlignment = 0; ///< Of a member that packing has put off its alignment.

    static CType of(ir::Type scalar) { return {Kind::Scalar, scalar}; }
    static CType of(const Record& record);
    static CType pointerTo(CType pointee);
    static CType arrayOf(CType element, std::uint64_t count);

    bool isVoid() const { return kind == Kind::Void; }
    bool isScalar() const { return kind == Kind::Scalar; }
    bool isInteger() const { return isScalar() && !ir::isFloat(scalar); }
    bool isPointer() const { return kind == Kind::Pointer; }
    bool isArray() const { return kind == Kind::Array; }
    bool isRecord() const { return kind == Kind::Record; }
};

struct Field {
    std::string name; ///< Empty for an anonymous struct or union.
    CType type;
    std::uint64_t offsetBytes = 0;
    std::uint64_t firstScalar = 0;
    const Expr* initialiser = nullptr;
};

struct Record {
    mutable std::string name; ///< A typedef names a struct that has no tag.
    bool isUnion = false;
    bool holdsUnion = false;
    bool holdsArray = false;
    bool needsConstruction = false; ///< It or a member has a constructor or an initialiser.
    bool complete = false;
    int depth = 0;
    std::uint64_t bytes = 0;
    std::uint64_t alignment = 1;
    std::uint64_t scalarCount = 0;
    std::vector<Field> fields;
    Scope* scope = nullptr;
    /// For an instance of a class template: the template, and where its parameters have values.
    const Declaration* classTemplate = nullptr;
    const Scope* templateArguments = nullptr;

    void addField(Field field, std::uint64_t fieldAlignment);
    void finish(std::uint64_t leastAlignment);
};

/// One of the numbers or pointers that a value is made of. A union is made of plain words.
struct ScalarPart {
    std::uint64_t offsetBytes = 0;
    CType type;
    std::string path; ///< ".pos.x"
};

std::uint64_t sizeOf(const CType& type);
std::uint64_t alignmentOf(const CType& type);
/// How far the compiler trusts an object's address to be aligned.
std::uint64_t accessAlignmentOf(const CType& type);
std::uint64_t scalarCountOf(const CType& type);
std::vector<ScalarPart> scalarPartsOf(const CType& type);
/// What an array of any rank holds. Any other type is returned.
const CType& innermost(const CType& type);
bool holdsUnion(const CType& type);
bool holdsArray(const CType& type);

CType withQualifiers(CType type, bool isConst, bool isVolatile);
/// The type of a member whose address is only known to be a multiple of `bytes`.
CType alignedAtMost(CType type, std::uint64_t bytes);
/// The type of a copy: without const, volatile or reference, and an array as a pointer.
CType decayed(CType type);
/// Apart from const, volatile and reference.
bool sameType(const CType& a, const CType& b);
/// As C++ spells it.
std::string nameOf(const CType& type);

ir::Type promoted(ir::Type type);
/// C's usual arithmetic conversions.
ir::Type commonType(ir::Type a, ir::Type b);

} // namespace warpscope::source
