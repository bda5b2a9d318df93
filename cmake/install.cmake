# What `cmake --install` puts where. The corpus is inside the program and the library, so neither reads these files.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# An LLVM outside the loader's own folders stays in reach.
set_target_properties(qcode qcode-full qcode-fetch qcode-browse qcode_shared
                      PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS qcode)
install(TARGETS qcode-full qcode-fetch qcode-browse qcode_hsa DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/qcode)
# The program and the library each find the helper programs from their own place.
file(RELATIVE_PATH bindir_to_helpers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/qcode)
file(RELATIVE_PATH libdir_to_helpers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/qcode)
set_property(SOURCE src/base/command.c PROPERTY COMPILE_DEFINITIONS QC_BINDIR_TO_HELPERS="${bindir_to_helpers}"
                                                                    QC_LIBDIR_TO_HELPERS="${libdir_to_helpers}")
file(RELATIVE_PATH helpers_to_libdir ${CMAKE_INSTALL_FULL_LIBEXECDIR}/qcode ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE src/cli/full/exec.c PROPERTY COMPILE_DEFINITIONS QC_HELPERS_TO_LIBDIR="${helpers_to_libdir}"
                                                                     QC_LIBRARY_FILE="libqcode.so.${PROJECT_VERSION_MAJOR}")
install(TARGETS qcode_shared EXPORT qcode INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/qcode TYPE INCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/qcode)
install(EXPORT qcode NAMESPACE qcode:: FILE qcodeConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(qcodeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/qcodeConfigVersion.cmake DESTINATION ${config_folder})

# The path is relative to qcode.pc, because the prefix may be chosen as late as the install.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/qcode.pc.in qcode.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/qcode.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${share}/man1/qcode.1 ${share}/qcode ${share}/_qcode
  COMMAND qcode man -o ${share}
  COMMAND qcode completion bash > ${share}/qcode
  COMMAND qcode completion zsh > ${share}/_qcode
  DEPENDS qcode
  VERBATIM)
add_custom_target(shell_files ALL DEPENDS ${share}/man1/qcode.1)
install(FILES ${share}/man1/qcode.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${share}/qcode DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${share}/_qcode DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

file(GLOB top_pages *.md)
install(FILES ${top_pages} LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
