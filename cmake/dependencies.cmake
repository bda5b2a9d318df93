# Finds every library that qcode links, and gathers them in the target qcode_dependencies.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib libcurl jansson mpfr gmp libmd z3 msgpack)

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)
foreach(query includedir libdir bindir version)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)

add_library(qcode_dependencies INTERFACE)
target_include_directories(qcode_dependencies SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(qcode_dependencies INTERFACE PkgConfig::LIBRARIES ${LLVM_LIBRARY} Threads::Threads m)
