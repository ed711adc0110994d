# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
foreach(name capture device scenario)
  add_executable(fuzz-${name} ${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE harness)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
