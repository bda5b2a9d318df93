# The Python module. It is plain Python over libqcode.so, so it is only copied: to python/ in the build folder, and on
# install to where the system's python3 looks under the prefix.
find_program(QCODE_PYTHON python3 HINTS /usr/bin DOC "The Python that the module is installed for, and that runs the tests")
set(QCODE_PYTHON_DIR "" CACHE STRING "The folder for the Python module, under the prefix. By default QCODE_PYTHON is asked")

file(GLOB python_files CONFIGURE_DEPENDS python/qcode/*.py python/qcode/py.typed)
set(python_copy ${PROJECT_BINARY_DIR}/python/qcode)
add_custom_command(
  OUTPUT ${python_copy}/__init__.py
  COMMAND ${CMAKE_COMMAND} -E make_directory ${python_copy}
  COMMAND ${CMAKE_COMMAND} -E copy ${python_files} ${python_copy}
  DEPENDS ${python_files}
  VERBATIM)
add_custom_target(qcode_python DEPENDS ${python_copy}/__init__.py)
add_dependencies(qcode_shared qcode_python)

configure_file(cmake/install_python.cmake.in install_python.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install_python.cmake)
