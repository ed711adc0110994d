# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Plain C11, without feature macros or a path to the harness's headers.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(models STATIC ${sources})
target_include_directories(models PUBLIC .)
target_link_libraries(models PRIVATE PkgConfig::isal)
set_target_properties(models PROPERTIES OUTPUT_NAME rdmadrill-models POSITION_INDEPENDENT_CODE ON)
