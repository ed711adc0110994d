# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(reports STATIC ${sources})
target_include_directories(reports PUBLIC ..)
target_link_libraries(reports PUBLIC harness)
