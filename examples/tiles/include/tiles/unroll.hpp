#pragma once

#include "tiles/config.hpp"

namespace tiles {

template <int Value> struct Number {
    static constexpr int value = Value;
};

// A loop whose index is a compile-time constant, so that a tile can stay in registers.
template <int Count, int First = 0, typename Body> TILES_ANYWHERE constexpr void unroll(Body body) {
    if constexpr (Count == 1) {
        body(Number<First>{});
    } else {
        unroll<Count / 2, First>(body);
        unroll<Count - Count / 2, First + Count / 2>(body);
    }
}

} // namespace tiles
