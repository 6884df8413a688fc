#include "tiles/tile.hpp"

namespace tiles {

template <typename Element, int Rows, int Columns>
TILES_DEVICE void flip(const Tile<Element, Rows, Columns>& input, Tile<Element, Columns, Rows>& output) {
    output.each([&input](Element& cell, const auto& at) { cell = input.at(get<1>(at), get<0>(at)); });
}

TILES_DEVICE void transpose(Tile<float, 4, 8>& tall, Tile<float, 8, 4>& wide, int stream) {
    flip(tall, wide);
    flip(wide, tall);
}

} // namespace tiles
