#pragma once

#include "tiles/config.hpp"

namespace tiles {

template <int Index, typename Value> struct Slot {
    Value value;
};

template <int Index, typename Value>
TILES_ANYWHERE constexpr const Value& get(const Slot<Index, Value>& slot) {
    return slot.value;
}

template <int Index, typename Value>
TILES_ANYWHERE constexpr Value& get(Slot<Index, Value>& slot) {
    return slot.value;
}

template <typename First, typename Second> struct Pair : Slot<0, First>, Slot<1, Second> {};

template <typename Value>
TILES_ANYWHERE constexpr const Value& larger(const Value& left, const Value& right) {
    return left < right ? right : left;
}

} // namespace tiles
