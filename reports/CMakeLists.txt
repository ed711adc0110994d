# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# embed(NAME FILE...) gives the C string NAME, which holds the files.
function(embed name)
  set(bytes "")
  foreach(file ${ARGN})
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," hex "${hex}")
    string(APPEND bytes "${hex}\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${name}.c CONTENT "const char ${name}[] = { ${bytes} 0 };\n")
endfunction()

embed(html_style html/page.css)
embed(html_script html/dom.js html/ladder.js html/results.js html/matrix.js html/overview.js
  html/changes.js html/page.js)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(reports STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/html_style.c
  ${CMAKE_CURRENT_BINARY_DIR}/html_script.c)
target_include_directories(reports PUBLIC ..)
target_link_libraries(reports PUBLIC harness PRIVATE PkgConfig::crypto)
