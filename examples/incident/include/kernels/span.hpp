#pragma once

// Added in a hurry, on the morning that clang 23 broke the library's build.
// An older clang does not know the flag, and says so in every file that includes this one.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wlifetime-safety-intra-tu-suggestions"

namespace kernels {

struct Span {
    float first, last;

    const float& front() const { return first; }
    const float& back() const { return last; }
};

}  // namespace kernels

#pragma clang diagnostic pop
