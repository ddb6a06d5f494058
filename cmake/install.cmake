# The component `library` installs without a build: cmake --install build --component library

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/hinge")
set(version_file "${PROJECT_BINARY_DIR}/hinge-config-version.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(TARGETS hinge EXPORT hinge-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT hinge-targets NAMESPACE hinge:: DESTINATION "${package_dir}" COMPONENT library)
install(FILES cmake/hinge-config.cmake cmake/usage.cmake "${version_file}"
        DESTINATION "${package_dir}" COMPONENT library)
install(DIRECTORY include/hinge DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT library)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT library)

# `cpack` makes an archive of the library alone, which suits every platform.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "hinge-${PROJECT_VERSION}")
  set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};hinge;library;/")
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "${PROJECT_SOURCE_DIR}/build[^/]*/")
  include(CPack)
endif()
