# Writes OUTPUT, a C file in which qc_build_digest is a hash of SETTINGS and of the FILES under ROOT.
set(all "${SETTINGS}\n")
foreach(file ${FILES})
  file(SHA256 ${ROOT}/${file} digest)
  string(APPEND all "${digest} ${file}\n")
endforeach()
string(SHA256 digest "${all}")
file(WRITE ${OUTPUT} "const char qc_build_digest[] = \"${digest}\";\n")
