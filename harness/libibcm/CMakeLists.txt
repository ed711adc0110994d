# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
foreach(kind STATIC SHARED)
  string(TOLOWER ibcm-${kind} name)
  add_library(${name} ${kind} calls.c device.c events.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_include_directories(${name} PUBLIC . PRIVATE ../kernel/ucm)
  target_link_libraries(${name} PUBLIC PkgConfig::verbs PRIVATE Threads::Threads)
endforeach()
set_target_properties(ibcm-shared PROPERTIES OUTPUT_NAME ibcm SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libibcm.map)
# clang-tidy would check each file again for its second entry in compile_commands.json.
set_target_properties(ibcm-shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_options(ibcm-shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libibcm.map)

# In directories of our own, where neither the compiler nor the loader looks unless told to.
install(TARGETS ibcm-shared LIBRARY DESTINATION lib/rdmadrill)
install(FILES infiniband/cm.h DESTINATION include/rdmadrill/infiniband)
install(FILES rdmadrill-libibcm.pc DESTINATION lib/pkgconfig)
