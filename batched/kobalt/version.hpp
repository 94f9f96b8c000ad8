// Kobalt's version. Every other public header includes this one.
#pragma once

#define KOBALT_VERSION_MAJOR 0
#define KOBALT_VERSION_MINOR 1
#define KOBALT_VERSION_PATCH 0
/// One number that grows with each release, as `KOKKOS_VERSION` does: 1.2.3 is 10203.
#define KOBALT_VERSION \
  (KOBALT_VERSION_MAJOR * 10000 + KOBALT_VERSION_MINOR * 100 + KOBALT_VERSION_PATCH)
