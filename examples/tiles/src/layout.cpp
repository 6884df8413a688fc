#include "tiles/layout.hpp"

namespace tiles {

const Extent& Layout::extent() const { return extent_; }

int Layout::offset(int row, int column, int padding) const { return row * extent_.columns + column; }

const Layout& wider(const Layout& left, const Layout& right) {
    return left.extent().columns < right.extent().columns ? right : left;
}

} // namespace tiles
