#pragma once

#if defined(__HIP__)
#define TILES_ANYWHERE __attribute__((host)) __attribute__((device))
#define TILES_DEVICE __attribute__((device))
#else
#define TILES_ANYWHERE
#endif
