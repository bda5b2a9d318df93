# Finds every library that qcode links, and gathers those of the core and of native code in a target each.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib jansson mpfr gmp nettle libcmark)
pkg_check_modules(LOADER REQUIRED IMPORTED_TARGET msgpack libdw libelf libzstd)
find_library(IBERTY_LIBRARY iberty REQUIRED) # the demangler
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3>=4.8.12)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19 llvm-config REQUIRED)
foreach(query includedir libdir bindir version)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
if(llvm_major LESS 19)
  message(FATAL_ERROR "qcode needs LLVM 19 or later, and ${LLVM_CONFIG} is ${llvm_version}. Choose another with -DLLVM_CONFIG=PATH.")
endif()
if(NOT EXISTS ${llvm_bindir}/clang)
  message(FATAL_ERROR "qcode needs the clang of LLVM ${llvm_version}, in ${llvm_bindir}. Debian has it in clang-${llvm_major}.")
endif()
# It is not cached, so that it follows a change of LLVM_CONFIG.
find_library(llvm_library LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
# Debian's is a link into the system's folder, which needs no run path. With one, dpkg-shlibdeps may miss libllvm.
file(REAL_PATH ${llvm_library} llvm_library)

add_library(qcode_core_dependencies INTERFACE)
target_link_libraries(qcode_core_dependencies INTERFACE PkgConfig::LIBRARIES Threads::Threads m)
# A failed assertion must not abort a program that has loaded the library: see src/base/guard.c.
target_link_options(qcode_core_dependencies INTERFACE LINKER:--wrap=__assert_fail)
# The core says which GPUs this LLVM lacks, and has none of its headers.
set_source_files_properties(src/isa/target.c PROPERTIES COMPILE_DEFINITIONS LLVM_VERSION_MAJOR=${llvm_major})

add_library(qcode_native_dependencies INTERFACE)
target_include_directories(qcode_native_dependencies SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(qcode_native_dependencies INTERFACE ${llvm_library} PkgConfig::LOADER ${IBERTY_LIBRARY})
# libiberty is an archive, and its names must not be exported.
target_link_options(qcode_native_dependencies INTERFACE LINKER:--exclude-libs,libiberty.a)

# Only AMD's headers are needed: qcode has an HSA runtime of its own.
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h PATHS /opt/rocm/include REQUIRED)
add_library(qcode_hsa_dependencies INTERFACE)
target_include_directories(qcode_hsa_dependencies SYSTEM INTERFACE ${HSA_INCLUDE_DIR})
target_link_libraries(qcode_hsa_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
