# With QCODE_FUZZ each target is a libFuzzer program, fuzz_NAME. fuzz_replay runs any of them on files.
add_library(fuzz_targets OBJECT targets.c)
target_link_libraries(fuzz_targets PUBLIC qcode_solver)

add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)

if(QCODE_FUZZ)
  add_custom_target(fuzzers)
  foreach(name pdf manual pseudocode isa_file page c_dialect decoder loader visa_assembly)
    add_executable(fuzz_${name} fuzzer.c)
    target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET=fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_targets)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endif()
