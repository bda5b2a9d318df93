# The Debian package (target `package`) and the source archive (target `package_source`).
set(CPACK_PACKAGE_CONTACT "The qcode project" CACHE STRING "The Debian package's maintainer")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Imports AMD's instruction set manuals, compiles their pseudocode to native code,
proves or refutes that two instructions agree, and runs GPU kernels on the host.
The manuals are not included.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `qcode build` runs these three. `qcode fetch` needs the certificates, and `qcode man` at a terminal runs man.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm_major}, lld-${llvm_major}, llvm-${llvm_major}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, man-db, python3")
# CPack's own list would offer AMD's HSA runtime too, since qcode's private one has its soname.
file(CONFIGURE OUTPUT shlibs CONTENT "libqcode ${PROJECT_VERSION_MAJOR} qcode (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian_layout.cmake)

# The archive takes what is listed here, so that a manual or a build folder in the checkout cannot get into it.
install(FILES ${top_pages} CMakeLists.txt pyproject.toml LICENSE .clang-format .clang-tidy .flake8 .gitignore
        DESTINATION . COMPONENT source EXCLUDE_FROM_ALL)
install(DIRECTORY .ci bench cmake corpus docs examples gen include python scripts src tests
        DESTINATION . USE_SOURCE_PERMISSIONS COMPONENT source EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME qcode-${PROJECT_VERSION})
set(CPACK_SOURCE_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} qcode source /)
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")

include(CPack)
