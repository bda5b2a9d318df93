# Build-time generators. Each adds its output, which stays in the build folder, to a library's sources.
set(generated_core_sources)
set(generated_native_sources)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} corpus/* include/qcode/library.h
     include/qcode/wave.h src/measure/*.hip src/report/html/*.css src/report/html/*.js)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded_files.c -P ${PROJECT_SOURCE_DIR}/gen/embed.cmake
  DEPENDS ${embedded_files} gen/embed.cmake
  VERBATIM)
list(APPEND generated_core_sources ${PROJECT_BINARY_DIR}/embedded_files.c)

find_program(RE2C re2c REQUIRED)
foreach(lexer lexer lexer_c lexer_visa)
  add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/${lexer}.c
    COMMAND ${RE2C} -W -Werror --no-generation-date ${PROJECT_SOURCE_DIR}/gen/${lexer}.re -o ${PROJECT_BINARY_DIR}/${lexer}.c
    DEPENDS gen/${lexer}.re
    VERBATIM)
  list(APPEND generated_core_sources ${PROJECT_BINARY_DIR}/${lexer}.c)
endforeach()

# The run time and the decoder of built libraries, as LLVM bitcode. `qcode build` also runs LLVM's archiver and linker.
set_source_files_properties(src/codegen/library/build.c src/prove/llvm/module.c
                            PROPERTIES COMPILE_DEFINITIONS QC_LLVM_BIN="${llvm_bindir}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(runtime_target -march=x86-64-v3 --target=x86_64-unknown-linux-gnu)
endif()
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/runtime_bitcode.c
  COMMAND ${llvm_bindir}/clang -std=c17 -O2 ${runtime_target} -fPIC -emit-llvm -c
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include -include eval/access.c
          -include asm/portable/operands.c -include asm/portable/instructions.c -include codegen/library/step.c
          ${PROJECT_SOURCE_DIR}/src/codegen/runtime.c -o runtime.bc -MD -MF runtime.d -MT runtime_bitcode.c
  COMMAND ${CMAKE_COMMAND} -DNAME=qc_runtime_bitcode -DINPUT=runtime.bc -DOUTPUT=runtime_bitcode.c
          -P ${PROJECT_SOURCE_DIR}/gen/bytes.cmake
  DEPENDS gen/bytes.cmake
  DEPFILE runtime.d
  VERBATIM)
list(APPEND generated_native_sources ${PROJECT_BINARY_DIR}/runtime_bitcode.c)

# What the cache knows this build by: see src/base/identity.h.
file(GLOB_RECURSE identity_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cmake/* corpus/* gen/* include/* src/*)
list(APPEND identity_files CMakeLists.txt)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(compile_options COMPILE_OPTIONS)
set(settings "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/build_digest.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${identity_files}"
          "-DSETTINGS=${settings} ${compile_options}" -DOUTPUT=${PROJECT_BINARY_DIR}/build_digest.c
          -P ${PROJECT_SOURCE_DIR}/gen/digest.cmake
  DEPENDS ${identity_files}
  VERBATIM)
list(APPEND generated_core_sources ${PROJECT_BINARY_DIR}/build_digest.c)

# Each library's path ends in its soname, which is what the loader looks for and what outlives an upgrade.
set(identity_libraries)
foreach(library ${llvm_library} ${pkgcfg_lib_Z3_z3} ${pkgcfg_lib_LIBRARIES_mpfr})
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "qcode needs ${library} to be a shared library with a soname.")
  endif()
  get_filename_component(folder ${library} DIRECTORY)
  string(APPEND identity_libraries "\"${folder}/${CMAKE_MATCH_1}\",")
endforeach()
set_source_files_properties(src/base/identity.c PROPERTIES COMPILE_DEFINITIONS QC_LIBRARIES=${identity_libraries})
