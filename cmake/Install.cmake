# Installs the library for find_package(bloomlab). The command comes from pip.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/bloomlab")

install(TARGETS bloomlab_hashing bloomlab_filters EXPORT bloomlab FILE_SET HEADERS)
install(EXPORT bloomlab NAMESPACE bloomlab:: FILE bloomlabTargets.cmake
        DESTINATION "${package_dir}")

configure_file(cmake/bloomlabConfig.cmake.in package/bloomlabConfig.cmake @ONLY)
write_basic_package_version_file(package/bloomlabConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(FILES cmake/Compiler.cmake DESTINATION "${package_dir}")
