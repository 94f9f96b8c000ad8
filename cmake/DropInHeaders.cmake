# Writes Kokkos Kernels' header names into KOBALT_DROP_IN_FOLDER. Each forwards to a file of kobalt/drop_in.
set(drop_in_table
  "config: KokkosKernels_config.h"
  "arith_traits: {Kokkos,KokkosKernels}_ArithTraits.hpp"
  "tags: KokkosBlas_util.hpp"
  "all: KokkosBatched_{Util,Vector,Vector_SIMD,HostLevel_Gemm,HostLevel_Gemm_Handle,Kernel_Handle}.hpp"
  "all: KokkosBatched_{Gemm,Gemv,Trsm,Trsv,Trmm,Trtri,LU,SolveLU,InverseLU,QR,ApplyQ,QR_WithColumnPivoting}_Decl.hpp"
  "all: KokkosBatched_{ApplyPivot,UTV,SolveUTV,SVD,Copy,SetIdentity,AddRadial,Set,Scale}_Decl.hpp"
  "all: KokkosBatched_{Gesv,Getrf,Getrs,Laswp,Gbtrf,Gbtrs,Pbtrf,Pbtrs,Pttrf,Pttrs,Tbsv}.hpp"
  "all: KokkosBatched_{Axpy,Xpay,Dot,HadamardProduct,Ger,Syr,Syr2,Iamax,Lacgv,Swap,Nrm,Rot,Rotm,Rotg,Rotmg}.hpp"
  "all: KokkosBatched_{LU,Trsm,Trsv,Gemm,SVD,Trmm,Trtri,QR,ApplyQ}_Serial_Impl.hpp"
  "all: KokkosBatched_{LU,Trsm,Trsv,Gemm,Gemv}_Team_Impl.hpp"
  "all: KokkosBatched_{Trsm,Trsv,Gemm,Gemv}_TeamVector_Impl.hpp"
  "all: KokkosBatched_{Copy,SetIdentity,AddRadial}_Impl.hpp"
  "all: KokkosBatched_{Gemm,Gemv,Trsm,Trsv}_TeamVector_Internal.hpp"
  "all: KokkosBatched_{QR_Serial,ApplyQ_Serial,Trsv_Serial,ApplyPivot}_Internal.hpp"
  "all: KokkosBlas1_{set,scal,axpby,nrm2}.hpp"
  "all: KokkosBlas1_team_{dot,nrm2,axpby,scal,abs,mult,update}.hpp"
  "all: KokkosBlas2_{gemv,serial_gemv,serial_gemv_impl,team_gemv,team_gemv_spec}.hpp")

foreach(line IN LISTS drop_in_table)
  string(REGEX MATCH "^([a-z_]+): ([^{]*){?([^}]*)}?(.*)$" unused "${line}")
  set(own ${CMAKE_MATCH_1})
  set(head "${CMAKE_MATCH_2}")
  set(tail "${CMAKE_MATCH_4}")
  string(REPLACE , "${tail};${head}" names "${CMAKE_MATCH_3}")
  foreach(name ${head}${names}${tail})
    file(CONFIGURE OUTPUT ${KOBALT_DROP_IN_FOLDER}/${name} CONTENT "#include <kobalt/drop_in/${own}.hpp>\n")
  endforeach()
endforeach()
