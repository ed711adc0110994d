# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Plain C11, without feature macros or a path to the harness's headers.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(models STATIC ${sources})
target_include_directories(models PUBLIC .)
target_link_libraries(models PRIVATE PkgConfig::isal)

# These walk tables, so a fuzzer learns nothing from their comparisons and pays dearly for them.
if(RDMADRILL_FUZZ AND CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT CMAKE_C_COMPILER MATCHES afl)
  set_source_files_properties(wire/fields.c wire/message.c wire/mpa.c ibcm/conn.c ibcm/table.c
    iwarp/endpoint.c rules/monitor_ibcm.c rules/monitor_states.c tester/tester.c
    PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()
