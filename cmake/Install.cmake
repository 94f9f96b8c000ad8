include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kobalt)
install(TARGETS kobalt kobalt_drop_in EXPORT kobalt_targets)
install(EXPORT kobalt_targets FILE kobaltTargets.cmake NAMESPACE kobalt:: DESTINATION ${config_folder})
if(KOBALT_HAS_FUNCTORS)
  install(TARGETS kobalt_kokkos_kernels EXPORT kobalt_functor_targets)
  install(EXPORT kobalt_functor_targets FILE kobaltFunctorTargets.cmake NAMESPACE kobalt::
    DESTINATION ${config_folder})
endif()
install(DIRECTORY batched/kobalt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(DIRECTORY ${KOBALT_DROP_IN_FOLDER}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kobalt/drop_in/include)
# The version is that of kobalt/drop_in/config.hpp.
write_basic_package_version_file(DropInConfigVersion.cmake VERSION 5.1.2 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/DropInConfig.cmake DESTINATION ${config_folder}/drop_in RENAME KokkosKernelsConfig.cmake)
install(FILES ${PROJECT_BINARY_DIR}/DropInConfigVersion.cmake DESTINATION ${config_folder}/drop_in
  RENAME KokkosKernelsConfigVersion.cmake)

set(sorted_devices ${Kokkos_DEVICES})
list(SORT sorted_devices)
configure_file(cmake/kobaltKokkos.cmake.in kobaltKokkos.cmake @ONLY)
configure_package_config_file(cmake/kobaltConfig.cmake.in kobaltConfig.cmake
  INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(kobaltConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kobaltConfig.cmake ${PROJECT_BINARY_DIR}/kobaltConfigVersion.cmake
  ${PROJECT_BINARY_DIR}/kobaltKokkos.cmake DESTINATION ${config_folder})

file(GLOB fetched_prefixes ${PROJECT_BINARY_DIR}/deps/openmp ${PROJECT_BINARY_DIR}/deps/kernels)
foreach(prefix IN LISTS KOBALT_BUNDLED_PREFIXES fetched_prefixes)
  install(DIRECTORY ${prefix}/ DESTINATION . USE_SOURCE_PERMISSIONS MESSAGE_NEVER)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER "${Kokkos_DEVICES}" backends)
  string(JOIN - CPACK_PACKAGE_FILE_NAME kobalt ${PROJECT_VERSION} ${backends} ${KOBALT_CPU_ARCH})
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
