#pragma once
#include "tiles/config.hpp"
namespace tiles {

struct Extent {
    int rows;
    int columns;
};

class Layout {
public:
    explicit Layout(Extent extent) : extent_(extent) {}
    const Extent& extent() const;
    int offset(int row, int column, int padding) const;

private:
    Extent extent_;
};

const Layout& wider(const Layout& left, const Layout& right);

} // namespace tiles
