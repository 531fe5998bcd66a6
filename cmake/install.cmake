include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/sloth")
write_basic_package_version_file(sloth-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS sloth EXPORT sloth-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT sloth-targets NAMESPACE sloth:: DESTINATION "${package_dir}")
install(DIRECTORY include/sloth DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES cmake/sloth-config.cmake cmake/sloth-old-glm.cmake cmake/sloth-vendored-glm.cmake
  "${PROJECT_BINARY_DIR}/sloth-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE sloth.natvis DESTINATION "${CMAKE_INSTALL_DATADIR}/sloth")
