# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
file(GLOB sources CONFIGURE_DEPENDS input/*.c campaign/*.c)
add_library(fuzzing STATIC ${sources})
target_include_directories(fuzzing PUBLIC .)
target_link_libraries(fuzzing PUBLIC reports Threads::Threads)
if(NOT RDMADRILL_FUZZ)
  return()
endif()

# The decoder's and the mutator's own paths would only distract an engine.
if(NOT CMAKE_C_COMPILER MATCHES afl)
  target_compile_options(fuzzing PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
separate_arguments(engine UNIX_COMMAND "${RDMADRILL_FUZZING_ENGINE}")
foreach(name agent capture codec device empty scenario tcp)
  add_executable(fuzz-${name} targets/${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzzing ${engine} stdc++ m)
endforeach()

# The stateful targets have a build of their own. Their mutator has no use for comparisons, and
# only the state machines and their judges are to guide it: the rest has its own targets.
set(models ${PROJECT_SOURCE_DIR}/models)
file(GLOB guiding CONFIGURE_DEPENDS ${models}/ibcm/*.c ${models}/iwarp/*.c ${models}/rdmacm/*.c
  ${models}/monitor/i*.c)
file(GLOB supporting CONFIGURE_DEPENDS ${models}/base/*.c ${models}/ibcm/*.c ${models}/rules/*.c
  ${models}/monitor/*.c ${models}/tester/*.c ${models}/wire/*.c)
list(FILTER guiding EXCLUDE REGEX "ibcm/(conn|path).c$")
list(REMOVE_ITEM supporting ${guiding})
add_library(guiding OBJECT ${guiding})
add_library(supporting OBJECT ${supporting} engines/libfuzzer_mutator.c targets/machine.c
  targets/machine_calls.c targets/shortcut.c)
target_link_libraries(guiding PRIVATE fuzzing)
target_link_libraries(supporting PRIVATE fuzzing)
if(NOT CMAKE_C_COMPILER MATCHES afl)
  target_compile_options(guiding PRIVATE -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  target_compile_options(supporting PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
foreach(name ibcm iwarp)
  add_executable(fuzz-${name} targets/${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE guiding supporting fuzzing ${engine} stdc++ m)
  target_link_options(fuzz-${name} PRIVATE LINKER:--wrap=net_host_send_mad)
endforeach()
