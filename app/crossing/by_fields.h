#pragma once

// Teaches cereal every struct at once, so that a new field crosses without a word about it. A class
// lists its members in serialize(). Any pointer is a compile error until by_meaning.h explains it.

#include <boost/pfr/core.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <span>

namespace warpscope::crossing {

template <typename... Types>
struct TypeList {};

/// What a wrapper of the standard library holds. cereal knows these itself.
template <typename Held, std::size_t kSize>
TypeList<Held> heldBy(const std::array<Held, kSize>&);
template <typename Held>
TypeList<Held> heldBy(const std::optional<Held>&);
template <typename... Held>
TypeList<Held...> heldBy(const std::variant<Held...>&);
template <typename... Held>
TypeList<Held...> heldBy(const std::pair<Held...>&);
TypeList<> heldBy(const std::monostate&);
template <typename Held>
TypeList<Held*> heldBy(const std::basic_string_view<Held>&);
template <typename Held>
TypeList<Held*> heldBy(const std::span<Held>&);

template <typename Type>
concept Wrapper = requires(const Type& value) {
    crossing::heldBy(value);
};

template <typename Type>
constexpr bool meansItsBytes();

template <typename... Types>
constexpr bool allMeanTheirBytes(TypeList<Types...> /*types*/) {
    return (meansItsBytes<Types>() && ...);
}

template <typename Type, std::size_t... kIndices>
auto fieldsOf(std::index_sequence<kIndices...>)
    -> TypeList<boost::pfr::tuple_element_t<kIndices, Type>...>;

/// Whether a copy of its bytes is the same value in another memory.
template <typename Type>
constexpr bool meansItsBytes() {
    if constexpr (!std::is_trivially_copyable_v<Type> || std::is_pointer_v<Type>)
        return false;
    else if constexpr (Wrapper<Type>)
        return allMeanTheirBytes(decltype(crossing::heldBy(std::declval<Type>())){});
    else if constexpr (std::is_aggregate_v<Type> && !std::is_empty_v<Type>)
        return allMeanTheirBytes(
            decltype(fieldsOf<Type>(std::make_index_sequence<boost::pfr::tuple_size_v<Type>>())){});
    else
        return true;
}

template <typename Type>
concept Struct = std::is_class_v<Type> && std::is_aggregate_v<Type> && !Wrapper<Type>;

} // namespace warpscope::crossing

namespace cereal {

template <typename Archive, warpscope::crossing::Struct Type>
void serialize(Archive& archive, Type& value) {
    if constexpr (warpscope::crossing::meansItsBytes<Type>())
        archive(binary_data(&value, sizeof value));
    else
        boost::pfr::for_each_field(value, [&archive](auto& field) { archive(field); });
}

} // namespace cereal
