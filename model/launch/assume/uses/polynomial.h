#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace warpscope::assume {

/// The number of a quantity that a polynomial does not look into, such as threadIdx.x.
using AtomId = std::uint32_t;

struct Term {
    std::vector<AtomId> atoms; ///< Multiplied, in rising order. A constant has none.
    double factor = 0;

    bool has(AtomId atom) const;
    auto operator<=>(const Term&) const = default;
};

/// A sum of products. Factors are doubles, so that no arithmetic on them overflows.
class Polynomial {
public:
    Polynomial() = default;
    explicit Polynomial(std::vector<Term> terms);
    static Polynomial number(double value) { return Polynomial({Term{{}, value}}); }
    static Polynomial of(AtomId atom) { return Polynomial({Term{{atom}, 1}}); }

    /// Each with other atoms, and none with a factor of zero.
    const std::vector<Term>& terms() const { return terms_; }
    std::optional<double> asNumber() const;
    std::optional<AtomId> asAtom() const;
    /// The factor of the term that has exactly these atoms, or zero.
    double factorOf(const std::vector<AtomId>& atoms) const;

    Polynomial operator+(const Polynomial& other) const;
    Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
    Polynomial operator*(const Polynomial& other) const;
    Polynomial operator+(double value) const { return *this + number(value); }
    Polynomial operator*(double value) const;
    auto operator<=>(const Polynomial&) const = default;

private:
    std::vector<Term> terms_;
};

} // namespace warpscope::assume
