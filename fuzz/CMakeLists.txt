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
foreach(name agent capture codec device empty ibcm iwarp scenario tcp)
  add_executable(fuzz-${name} targets/${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzzing ${engine} stdc++ m)
endforeach()
foreach(name ibcm iwarp)
  target_sources(fuzz-${name} PRIVATE targets/machine.c targets/machine_calls.c targets/shortcut.c
    engines/libfuzzer_mutator.c)
  target_link_options(fuzz-${name} PRIVATE LINKER:--wrap=net_host_send_mad)
endforeach()
