# Finds every library that qcode links, and gathers them in the target qcode_dependencies.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib jansson mpfr gmp libmd z3>=4.8.12 msgpack)
pkg_check_modules(CURL REQUIRED libcurl) # only its header: qcode fetch loads it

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

add_library(qcode_dependencies INTERFACE)
target_include_directories(qcode_dependencies SYSTEM INTERFACE ${llvm_includedir} ${CURL_INCLUDE_DIRS})
target_link_libraries(qcode_dependencies INTERFACE PkgConfig::LIBRARIES ${llvm_library} Threads::Threads m)
# A failed assertion must not abort a program that has loaded the library: see src/base/guard.c.
target_link_options(qcode_dependencies INTERFACE LINKER:--wrap=__assert_fail)
