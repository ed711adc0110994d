# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Plain C11, without feature macros or a path to the harness's headers.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(models STATIC ${sources})
target_include_directories(models PUBLIC .)
target_link_libraries(models PRIVATE PkgConfig::isal)
set_target_properties(models PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Nothing replaces its functions at run time, so they may be inlined.
target_compile_options(models PRIVATE -fno-semantic-interposition)
# packaging/make-library renames the symbols, which it cannot do in objects made for LTO.
target_compile_options(models PRIVATE -fno-lto)
