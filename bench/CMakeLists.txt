# Each *.c is a program bench_NAME for the modules of run.py. The target `bench` builds them all.
add_custom_target(bench)
file(GLOB bench_files CONFIGURE_DEPENDS *.c)
foreach(file ${bench_files})
  get_filename_component(name ${file} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${file})
  target_link_libraries(bench_${name} PRIVATE qcode_solver)
  add_dependencies(bench bench_${name})
endforeach()
