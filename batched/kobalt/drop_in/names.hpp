// The functors under Kokkos Kernels' own names.
#pragma once

#include "kobalt/drop_in/config.hpp"
#include "kobalt/kokkos_kernels.hpp"

#define KOBALT_OFFER(Name)    \
  using kobalt::Serial##Name; \
  using kobalt::Team##Name;   \
  using kobalt::TeamVector##Name;
#define KOBALT_OFFER_WITH_MODE(Name) \
  KOBALT_OFFER(Name)                 \
  using kobalt::Name;

// NOLINTBEGIN(misc-unused-using-decls)
namespace KokkosBatched::inline kobalt_drop_in {

KOBALT_OFFER_WITH_MODE(Gemm)
KOBALT_OFFER_WITH_MODE(Gemv)
KOBALT_OFFER_WITH_MODE(Trsm)
KOBALT_OFFER_WITH_MODE(Trsv)
KOBALT_OFFER_WITH_MODE(LU)
KOBALT_OFFER_WITH_MODE(SolveLU)
KOBALT_OFFER_WITH_MODE(QR)
KOBALT_OFFER_WITH_MODE(ApplyQ)
KOBALT_OFFER_WITH_MODE(Copy)
KOBALT_OFFER_WITH_MODE(SetIdentity)
KOBALT_OFFER_WITH_MODE(HadamardProduct)
KOBALT_OFFER(Trmm)
KOBALT_OFFER(Trtri)
KOBALT_OFFER(InverseLU)
KOBALT_OFFER(Gesv)
KOBALT_OFFER(Getrf)
KOBALT_OFFER(Getrs)
KOBALT_OFFER(Laswp)
KOBALT_OFFER(Gbtrf)
KOBALT_OFFER(Gbtrs)
KOBALT_OFFER(Pbtrf)
KOBALT_OFFER(Pbtrs)
KOBALT_OFFER(Pttrf)
KOBALT_OFFER(Pttrs)
KOBALT_OFFER(Tbsv)
KOBALT_OFFER(ApplyPivot)
KOBALT_OFFER(QR_WithColumnPivoting)
KOBALT_OFFER(SVD)
KOBALT_OFFER(UTV)
KOBALT_OFFER(SolveUTV)
KOBALT_OFFER(AddRadial)
KOBALT_OFFER(Axpy)
KOBALT_OFFER(Xpay)
KOBALT_OFFER(Dot)
KOBALT_OFFER(Ger)
KOBALT_OFFER(Syr)
KOBALT_OFFER(Syr2)
KOBALT_OFFER(Iamax)
KOBALT_OFFER(Lacgv)
KOBALT_OFFER(Swap)
KOBALT_OFFER(Nrm)
KOBALT_OFFER(Rot)
KOBALT_OFFER(Rotm)
KOBALT_OFFER(Rotg)
KOBALT_OFFER(Rotmg)
KOBALT_OFFER(Set)
KOBALT_OFFER(Scale)
using kobalt::BatchedGemm;
using kobalt::Norm;
using kobalt::Rotg;
using kobalt::Rotmg;

// Unqualified, so that one name serves scalars and Vectors.
using std::max;
using std::min;

}  // namespace KokkosBatched::inline kobalt_drop_in

namespace KokkosBlas {

KOBALT_OFFER(Gemv)
KOBALT_OFFER(Set)
KOBALT_OFFER(Scale)
using kobalt::gemv;
using kobalt::serial_axpy;
using kobalt::serial_nrm2;

namespace Experimental {
using namespace kobalt::Experimental;
}

}  // namespace KokkosBlas
// NOLINTEND(misc-unused-using-decls)

#undef KOBALT_OFFER_WITH_MODE
#undef KOBALT_OFFER
