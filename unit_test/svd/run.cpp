// The SVD's calls. Compiled once for each KOBALT_SCALAR.
#include "kobalt_scalar.hpp"
#include "svd/run_as.hpp"

namespace test {

template SvdResults run_svd_as<KOBALT_SCALAR>(const Config&, const Matrices&, const SvdCall&);

}  // namespace test
