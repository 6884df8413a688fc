#include <kernels/span.hpp>

float softmax(const kernels::Span& scores);

float softmax(const kernels::Span& scores) { return scores.front() / (scores.front() + scores.back()); }
