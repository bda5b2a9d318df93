# Writes OUTPUT, the C table of src/base/embedded.h, from FILES, which are relative to ROOT.
set(arrays "#include \"base/embedded.h\"\n")
set(table "")
set(number 0)
foreach(file ${FILES})
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REGEX REPLACE "^corpus/" "" name ${file})
  string(APPEND arrays "static const unsigned char file_${number}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", (const char *)file_${number}},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(WRITE ${OUTPUT} "${arrays}const qc_embedded_file qc_embedded_files[] = {\n${table}};\n"
                     "const size_t qc_embedded_file_count = ${number};\n")
