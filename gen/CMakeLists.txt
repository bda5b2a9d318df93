# Build-time generators. Each adds its output, which stays in the build folder, to generated_sources.
set(generated_sources)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} corpus/* include/qcode/*)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded_files.c -P ${PROJECT_SOURCE_DIR}/gen/embed.cmake
  DEPENDS ${embedded_files} gen/embed.cmake
  VERBATIM)
list(APPEND generated_sources ${PROJECT_BINARY_DIR}/embedded_files.c)

find_program(RE2C re2c REQUIRED)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/lexer.c
  COMMAND ${RE2C} -W -Werror --no-generation-date ${PROJECT_SOURCE_DIR}/gen/lexer.re -o ${PROJECT_BINARY_DIR}/lexer.c
  DEPENDS gen/lexer.re
  VERBATIM)
list(APPEND generated_sources ${PROJECT_BINARY_DIR}/lexer.c)
