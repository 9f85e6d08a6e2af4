#pragma once

// An object lives in registers until its address is needed. Then the kernel is lowered again with
// the object as an array of the thread's own, which register_arrays.h may still keep out of memory.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// A variable, parameter or temporary of the thread. `owner` is the syntax that makes it.
Value makeObject(Context& c, const CType& type, const void* owner, Span span,
                 const Token* name = nullptr);
/// An object that holds a temporary's value. Objects are returned as they are.
Value materialise(Context& c, const Value& value);
/// A copy of an object's value, or the address of an array's first element.
Value read(Context& c, Value value);
/// `value` is a temporary of the object's type.
void write(Context& c, const Value& object, const Value& value);
Operand addressOf(Context& c, const Value& value);
/// The same object, whatever is later assigned to the pointer that led to it.
Value pinned(Context& c, Value object);

Value fieldOf(Context& c, const Value& object, const Field& field);
/// Looks into anonymous structs and unions too.
std::optional<Value> fieldNamed(Context& c, const Value& object, const std::string& name);
Value elementOf(Context& c, const Value& array, std::uint64_t index);
Value zeroOf(Context& c, const CType& type, Span span);

} // namespace warpscope::source
