# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(rdmadrill ${sources})
target_link_libraries(rdmadrill PRIVATE fuzzing)
add_dependencies(rdmadrill rdmadrill-agent)
