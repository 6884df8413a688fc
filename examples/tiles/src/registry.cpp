#include "tiles/layout.hpp"
#include "tiles/tuple.hpp"

namespace tiles {

int widest(const Layout* layouts, unsigned count) {
    Pair<int, int> best{{0}, {0}};
    for (int index = 0; index < count; ++index)
        get<0>(best) = larger(get<0>(best), layouts[index].extent().columns);
    return get<0>(best);
}

} // namespace tiles
