// The solvers' calls. Compiled once for each KOBALT_SCALAR.
#include "kobalt_scalar.hpp"
#include "solvers/run_as.hpp"

namespace test {

template SolverResults run_solver_as<KOBALT_SCALAR>(const Config&, const SolverInputs&,
                                                    const SolverCall&);

}  // namespace test
