# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
require(cmocka cmocka libcmocka-dev)

add_library(test-support STATIC cm_pair.c state_set.c support.c)
target_link_libraries(test-support PUBLIC fuzzing PkgConfig::cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test-support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name})
  # cmocka exits with 0 when it skips a test.
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endforeach()
target_link_libraries(test_libibcm PRIVATE ibcm-static)
target_link_options(test_libibcm PRIVATE LINKER:--wrap=open,--wrap=write)
target_compile_definitions(test_signature PRIVATE
  KERNEL_REPORTS="${PROJECT_SOURCE_DIR}/tests/kernel_reports")
