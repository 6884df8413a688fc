#pragma once

#include "tiles/tuple.hpp"
#include "tiles/unroll.hpp"

namespace tiles {

template <typename Element, int Rows, int Columns> class Tile {
public:
    TILES_ANYWHERE Element& at(int row, int column) { return cells_[row * Columns + column]; }
    TILES_ANYWHERE const Element& at(int row, int column) const { return cells_[row * Columns + column]; }
    TILES_ANYWHERE const Element* data() const { return cells_; }

    template <typename Visitor> TILES_ANYWHERE void each(Visitor visit) {
        unroll<Rows>([&](auto row) {
            unroll<Columns>([&](auto column) {
                visit(at(row.value, column.value), Pair<int, int>{{row.value}, {column.value}});
            });
        });
    }

private:
    Element cells_[Rows * Columns] = {};
};

template <typename Source> class Row {
public:
    TILES_ANYWHERE Row(const Source& source, int row) : source_(&source), row_(row) {}
    TILES_ANYWHERE auto operator[](int column) const { return source_->at(row_, column); }

private:
    const Source* source_;
    int row_;
};

} // namespace tiles
