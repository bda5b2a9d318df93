# CPack runs this on the staged files. Debian has its own places for zsh's completions and for the licence.
if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(RENAME ${share}/doc/qcode/LICENSE ${share}/doc/qcode/copyright)
endif()
