#include "tiles/tile.hpp"

namespace tiles {

template <typename Element, int Size> TILES_DEVICE Element peak(const Element* input) {
    Tile<Element, Size, Size> tile;
    tile.each([input](Element& cell, const auto& at) { cell = input[get<0>(at) * Size + get<1>(at)]; });
    Element best = tile.data()[0];
    tile.each([&best](Element& cell, const auto&) { best = larger(best, cell); });
    return best;
}

TILES_DEVICE double reduce(const float* singles, const double* doubles, const int* integers) {
    return static_cast<double>(peak<float, 4>(singles) + peak<float, 16>(singles)) + peak<double, 8>(doubles) +
           peak<int, 8>(integers);
}

} // namespace tiles
