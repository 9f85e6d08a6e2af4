#pragma once

#include "model/ptx/syntax/operand_reader.h"

namespace warpscope::ptx {

/// Reads the declarations of registers, variables and parameters into a module.
class DeclarationReader {
public:
    DeclarationReader(Scanner& scanner, Names& names, Module& module)
        : scanner(scanner), names(names), module(module) {}

    void declaration(bool external);
    Value parameter() { return declarator(attributes()); }
    void skipAttributeList();

private:
    /// What stands before the names of a declaration.
    struct Attributes {
        bool isRegister = false;
        int elements = 1;
        Variable variable;
    };

    Attributes attributes();
    void attribute(const Token& token, Attributes& result);
    Value declarator(const Attributes& shared);
    Variable variable(const Attributes& shared, const Token& name);
    void initialise(Variable& target, std::uint64_t rowLength, const Token& name);
    void initialElement(Variable& target);

    Scanner& scanner;
    Names& names;
    Module& module;
};

} // namespace warpscope::ptx
