# Writes OUTPUT, a C file in which the array NAME holds the bytes of INPUT, and NAME_size counts them.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <stddef.h>\n_Alignas(8) const unsigned char ${NAME}[] = {${bytes}};\n"
                     "const size_t ${NAME}_size = sizeof ${NAME};\n")
