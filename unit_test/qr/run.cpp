// The QR routines' calls. Compiled once for each KOBALT_SCALAR.
#include "kobalt_scalar.hpp"
#include "qr/run_as.hpp"

namespace test {

template QrResults run_qr_as<KOBALT_SCALAR>(const Config&, const Matrices&, const QrCall&);
template Matrices run_q_as<KOBALT_SCALAR>(const Config&, const Matrices&, const Matrices&,
                                          const Matrices&, const QCall&);

}  // namespace test
