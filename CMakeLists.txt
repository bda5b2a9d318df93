cmake_minimum_required(VERSION 3.25)
project(qcode VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compiler and verifier for the pseudocode in AMD's GPU ISA manuals")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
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

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(qcode_core STATIC ${library_sources} ${generated_sources})
target_include_directories(qcode_core PUBLIC src include)
target_link_libraries(qcode_core PUBLIC qcode_dependencies)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(qcode ${cli_sources})
target_link_libraries(qcode PRIVATE qcode_core)

# The public API. Its functions alone are visible, so nothing else of qcode_core is exported.
add_library(qcode_shared SHARED src/emu/gpu.c src/emu/module.c src/emu/stepper.c)
set_target_properties(qcode_shared PROPERTIES OUTPUT_NAME qcode EXPORT_NAME qcode VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(qcode_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(qcode_shared PRIVATE qcode_core)
add_dependencies(qcode_shared qcode) # which it runs to assemble text
target_link_options(qcode_shared PRIVATE LINKER:--as-needed LINKER:--no-undefined)

add_subdirectory(bench)
include(cmake/install.cmake)
include(cmake/package.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
