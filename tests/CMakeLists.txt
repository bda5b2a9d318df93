# Each C file in a folder of tests is a cmocka program, and each test_*.py drives the built program as a user does.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(Python3_EXECUTABLE ${QCODE_PYTHON})
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(QCODE_SHARED "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH "Folder with manuals/ and vectors/ for the tests")
set(test_environment
    "QCODE=$<TARGET_FILE:qcode>" "QCODE_LIBRARY=$<TARGET_FILE:qcode_shared>"
    "QCODE_SHARED=${QCODE_SHARED}" "QCODE_SOURCE=${PROJECT_SOURCE_DIR}"
    "QCODE_HOME=${CMAKE_CURRENT_BINARY_DIR}/home" "QCODE_LLVM_BIN=${llvm_bindir}" "PYTHONDONTWRITEBYTECODE=1"
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${CMAKE_CURRENT_SOURCE_DIR}/semantics:${CMAKE_CURRENT_SOURCE_DIR}/cli:${PROJECT_BINARY_DIR}/python")
if(QCODE_SANITIZE)
  # Python can load a sanitized library only if the sanitizer's runtime came first. That in turn must find C++'s
  # library at the start, or it fails when Z3 throws an exception.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE sanitizer_runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND test_environment "QCODE_PRELOAD=${sanitizer_runtime}:libstdc++.so.6")
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} $<TARGET_OBJECTS:qcode_api>)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC qcode_api PkgConfig::CMOCKA)

add_subdirectory(fuzz)

# Imports the manuals, where they are present, into the library that every other test reads.
add_test(NAME setup COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/support/setup_library.py)
set_tests_properties(setup PROPERTIES ENVIRONMENT "${test_environment}" FIXTURES_SETUP library)

# CI runs these again under the sanitizers.
set(quick_tests api cache driver guard guest hooks pipeline publish
    decoder interpreter isa_file native_programs pool syntax syntax_random test_annotate test_declarations
    test_decode test_eval test_fmt test_golden test_fuzz test_lsp test_prove test_python test_run
    test_compiled_files test_source_lines test_visa_assembly)

set(run_test Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/support/run_test.py)
file(GLOB test_files CONFIGURE_DEPENDS unit/*.c semantics/*.c emulator/*.c api/*.c */test_*.py)
foreach(file ${test_files})
  get_filename_component(program ${file} NAME_WE)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set(name ${folder}/${program})
  if(file MATCHES "\\.c$")
    add_executable(${program} ${file})
    target_link_libraries(${program} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${run_test} $<TARGET_FILE:${program}>)
  else()
    add_test(NAME ${name} COMMAND ${run_test} ${Python3_EXECUTABLE} ${file} -v)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" FIXTURES_REQUIRED library SKIP_RETURN_CODE 77)
  if(program IN_LIST quick_tests)
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endif()
endforeach()

target_link_options(guest PRIVATE LINKER:--wrap=calloc)
target_link_options(pipeline PRIVATE LINKER:--wrap=calloc)
# The API, linked into a test, looks for its helper program beside that test.
file(CREATE_LINK ../qcode-full ${CMAKE_CURRENT_BINARY_DIR}/qcode-full SYMBOLIC)
