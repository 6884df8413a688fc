#include <kernels/span.hpp>

float attention(const kernels::Span& scores);

float attention(const kernels::Span& scores) { return scores.front() * scores.back(); }
