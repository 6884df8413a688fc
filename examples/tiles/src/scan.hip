#include "tiles/tile.hpp"

namespace tiles {

template <typename Element, int Lanes> TILES_DEVICE void scan_row(Element* values) {
    Tile<Element, 1, Lanes> tile;
    tile.each([values](Element& cell, const auto& at) { cell = values[get<1>(at)]; });
    const Row<Tile<Element, 1, Lanes>> row(tile, 0);
    for (int lane = 1; lane < Lanes; ++lane)
        values[lane] = values[lane - 1] + row[lane];
}

TILES_DEVICE void scan(float* singles, int* integers) {
#if defined(__gfx1100__)
    int wave_hi = 0;
    scan_row<float, 32>(singles);
    scan_row<int, 32>(integers);
#else
    scan_row<float, 64>(singles);
    scan_row<int, 64>(integers);
#endif
}

} // namespace tiles
