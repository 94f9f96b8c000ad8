# Under an emulator, the tests that end in seconds. The others judge in long double, which is done in
# software on Arm, and a death test cannot start its program again.
kobalt_test_program(gemm SOURCES gemm/gemm_test.cpp PER_SCALAR gemm/run.cpp
  EXCEPT *Sizes*:*KeepsAll*:*OneOperand*:*SeveralTiles*:*OddLines*:*shuffled*:*<GemmStatic>)
kobalt_test_program(banded SOURCES banded/banded_test.cpp EXCEPT *BandShapes*)
kobalt_add_per_scalar(test_banded calls kobalt_test_sources banded/run.cpp)
kobalt_test_program(numerics SOURCES numerics/check_test.cpp)
