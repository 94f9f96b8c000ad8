// Kokkos Kernels' tags. They stand in an inline namespace, so that other files of the same program
// may use the real library.
#pragma once

#include <Kokkos_Macros.hpp>

#include "kobalt/drop_in/config.hpp"

#define KOBALT_NAMED_TAG(Tag)                  \
  struct Tag {                                 \
    static const char* name() { return #Tag; } \
  };

namespace KokkosBlas::inline kobalt_drop_in {

struct Trans {
  struct NoTranspose {};
  struct Transpose {};
  struct ConjTranspose {};
};

struct Mode {
  KOBALT_NAMED_TAG(Serial)
  KOBALT_NAMED_TAG(Team)
  KOBALT_NAMED_TAG(TeamVector)
};

struct Algo {
  template <int Number>
  struct Level {
    KOBALT_NAMED_TAG(Unblocked)
    KOBALT_NAMED_TAG(Blocked)
    KOBALT_NAMED_TAG(MKL)
    KOBALT_NAMED_TAG(CompactMKL)
    using Default = Unblocked;
  };
  using Level2 = Level<2>;
  using Level3 = Level<3>;

  using Gemv = Level2;
  using Trsv = Level2;
  using ApplyQ = Level2;
  using Tbsv = Level2;
  using Pbtrf = Level2;
  using Pbtrs = Level2;

  using Gemm = Level3;
  using Trsm = Level3;
  using Trmm = Level3;
  using Trtri = Level3;
  using LU = Level3;
  using InverseLU = Level3;
  using SolveLU = Level3;
  using QR = Level3;
  using UTV = Level3;
  using Pttrf = Level3;
  using Pttrs = Level3;
  using Getrf = Level3;
  using Getrs = Level3;
  using Gbtrf = Level3;
  using Gbtrs = Level3;
};

}  // namespace KokkosBlas::inline kobalt_drop_in

#undef KOBALT_NAMED_TAG

namespace KokkosBatched::inline kobalt_drop_in {

using Algo = KokkosBlas::Algo;
using Mode = KokkosBlas::Mode;
using Trans = KokkosBlas::Trans;

struct Side {
  struct Left {};
  struct Right {};
};

struct Uplo {
  struct Upper {};
  struct Lower {};
};

struct Diag {
  struct Unit {
    static constexpr bool use_unit_diag = true;
  };
  struct NonUnit {
    static constexpr bool use_unit_diag = false;
  };
};

struct Direct {
  struct Forward {};
  struct Backward {};
};

struct BatchLayout {
  struct Left {};
  struct Right {};
};

struct Gesv {
  struct StaticPivoting {};
  struct NoPivoting {};
  using Default = StaticPivoting;
};

struct SVD_USV_Tag {};  // NOLINT(readability-identifier-naming): upstream's name
struct SVD_S_Tag {};    // NOLINT(readability-identifier-naming): likewise

}  // namespace KokkosBatched::inline kobalt_drop_in
