cmake_minimum_required(VERSION 3.25)
project(qcode VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compiler and verifier for the pseudocode in AMD's GPU ISA manuals")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2) # the build type is for the project that includes qcode to choose
endif()
# Assertions guard the compiler's own invariants, and a wrong value is worse than a stop.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(QCODE_WERROR "Treat compiler warnings as errors" OFF)
option(QCODE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(QCODE_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers; needs clang" OFF)

add_compile_definitions(_GNU_SOURCE QC_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wswitch -Wstrict-prototypes
                    -Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wvla -Wundef -ffp-contract=off)
if(QCODE_WERROR)
  add_compile_options(-Werror)
endif()
if(QCODE_FUZZ)
  set(QCODE_SANITIZE ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(QCODE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(gen/CMakeLists.txt)

# A source's folder decides its library. The core links neither LLVM nor Z3.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
# Moves the sources that match a pattern to a list of their own.
function(take_sources name pattern)
  set(${name} ${sources})
  list(FILTER ${name} INCLUDE REGEX "^src/(${pattern})")
  list(FILTER sources EXCLUDE REGEX "^src/(${pattern})")
  return(PROPAGATE ${name} sources)
endfunction()
take_sources(main_sources "cli/main\\.c")
take_sources(full_sources "cli/full/")
take_sources(fetch_sources "cli/fetch/")
take_sources(browse_sources "cli/browse/")
take_sources(hsa_sources "hsa/")
take_sources(api_sources "api/")
take_sources(front_sources "report/|lsp/|cli/")
take_sources(solver_sources "smt/|prove/|errata/")
take_sources(native_sources "asm/llvm/|codegen/|emu/|measure/")

add_library(qcode_core STATIC ${sources} ${generated_core_sources})
target_include_directories(qcode_core PUBLIC src include)
target_link_libraries(qcode_core PUBLIC qcode_core_dependencies)

add_library(qcode_native STATIC ${native_sources} ${generated_native_sources})
target_link_libraries(qcode_native PUBLIC qcode_core qcode_native_dependencies)

add_library(qcode_solver STATIC ${solver_sources})
target_link_libraries(qcode_solver PUBLIC qcode_native PkgConfig::Z3)

# What people see, shared by the programs.
add_library(qcode_front STATIC ${front_sources})
target_link_libraries(qcode_front PUBLIC qcode_core)

# The public API. Its functions alone are visible, so libqcode.so exports nothing else.
add_library(qcode_api OBJECT ${api_sources})
target_link_libraries(qcode_api PUBLIC qcode_front qcode_solver)

# Users run qcode, which hands some commands to a helper program: see src/base/command.h.
add_executable(qcode ${main_sources})
target_link_libraries(qcode PRIVATE qcode_front)
# With every object linked, used or not, the link fails if any of them calls LLVM or Z3.
set_property(TARGET qcode PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,qcode_core,qcode_front)
add_executable(qcode-full ${full_sources})
target_link_libraries(qcode-full PRIVATE qcode_api qcode_front qcode_solver)
add_executable(qcode-fetch ${fetch_sources})
target_link_libraries(qcode-fetch PRIVATE qcode_front PkgConfig::CURL)
add_executable(qcode-browse ${browse_sources})
target_link_libraries(qcode-browse PRIVATE qcode_front PkgConfig::CURSES)
add_dependencies(qcode qcode-full qcode-fetch qcode-browse)

add_library(qcode_shared SHARED)
add_library(qcode::qcode ALIAS qcode_shared)
set_target_properties(qcode_shared PROPERTIES OUTPUT_NAME qcode EXPORT_NAME qcode VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(qcode_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(qcode_shared PRIVATE qcode_api)
add_dependencies(qcode_shared qcode-full) # which it runs for work that must be in another process
target_link_options(qcode_shared PRIVATE LINKER:--as-needed LINKER:--no-undefined)
target_link_options(qcode_shared PRIVATE LINKER:-z,nodelete) # see src/base/job.h

# The HSA runtime, which `qcode exec` preloads under the name of AMD's. It opens libqcode.so when it starts.
add_library(qcode_hsa MODULE ${hsa_sources})
set_target_properties(qcode_hsa PROPERTIES OUTPUT_NAME qcode-hsa LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/hsa/exports.map)
target_include_directories(qcode_hsa PRIVATE src include)
target_link_libraries(qcode_hsa PRIVATE qcode_hsa_dependencies)
target_link_options(qcode_hsa PRIVATE LINKER:-soname,libhsa-runtime64.so.1 LINKER:--no-undefined
                                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/hsa/exports.map)
add_dependencies(qcode qcode_hsa qcode_shared)

include(cmake/install.cmake)
include(cmake/python.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(bench)
include(cmake/package.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
