# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
add_executable(make-capture make_capture.c)
target_link_libraries(make-capture PRIVATE harness)
