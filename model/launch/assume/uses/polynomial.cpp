#include "model/launch/assume/uses/polynomial.h"

#include <algorithm>
#include <iterator>

namespace warpscope::assume {

bool Term::has(AtomId atom) const {
    return std::ranges::find(atoms, atom) != atoms.end();
}

Polynomial::Polynomial(std::vector<Term> terms) {
    if (terms.size() > 1)
        std::ranges::sort(terms, {}, &Term::atoms);
    for (Term& term : terms) {
        if (!terms_.empty() && terms_.back().atoms == term.atoms)
            terms_.back().factor += term.factor;
        else
            terms_.push_back(std::move(term));
        if (terms_.back().factor == 0)
            terms_.pop_back();
    }
}

std::optional<double> Polynomial::asNumber() const {
    if (terms_.empty())
        return 0;
    return terms_.back().atoms.empty() ? std::optional(terms_[0].factor) : std::nullopt;
}

std::optional<AtomId> Polynomial::asAtom() const {
    if (terms_.size() != 1 || terms_[0].factor != 1 || terms_[0].atoms.size() != 1)
        return std::nullopt;
    return terms_[0].atoms[0];
}

double Polynomial::factorOf(const std::vector<AtomId>& atoms) const {
    const auto found = std::ranges::find(terms_, atoms, &Term::atoms);
    return found == terms_.end() ? 0 : found->factor;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
    std::vector<Term> all = terms_;
    all.insert(all.end(), other.terms_.begin(), other.terms_.end());
    return Polynomial(std::move(all));
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
    std::vector<Term> all;
    for (const Term& left : terms_) {
        for (const Term& right : other.terms_) {
            Term& product = all.emplace_back(Term{{}, left.factor * right.factor});
            std::ranges::merge(left.atoms, right.atoms, std::back_inserter(product.atoms));
        }
    }
    return Polynomial(std::move(all));
}

Polynomial Polynomial::operator*(double value) const {
    Polynomial product = value == 0 ? Polynomial() : *this;
    for (Term& term : product.terms_)
        term.factor *= value;
    return product;
}

} // namespace warpscope::assume
