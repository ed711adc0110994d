# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
file(GLOB sources CONFIGURE_DEPENDS input/*.c search/*.c campaign/*.c)
add_library(fuzzing STATIC ${sources})
target_include_directories(fuzzing PUBLIC .)
target_link_libraries(fuzzing PUBLIC reports Threads::Threads m)
if(NOT RDMADRILL_FUZZ)
  return()
endif()

# The decoder's and the mutator's own paths would only distract an engine.
if(NOT CMAKE_C_COMPILER MATCHES afl)
  target_compile_options(fuzzing PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
separate_arguments(engine UNIX_COMMAND "${RDMADRILL_FUZZING_ENGINE}")
foreach(name agent capture codec device empty ibcm iwarp pcap scenario tcp)
  add_executable(fuzz-${name} targets/${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzzing ${engine} stdc++ m)
endforeach()

# Only the reference and its monitor are to guide the stateful targets. So these link their own
# copy of the parser, the runner and the codecs, which has no coverage.
file(GLOB uncovered CONFIGURE_DEPENDS ../harness/agent/line.c ../harness/exec/*.c
  ../harness/script/*.c ../harness/syntax/*.c ../harness/target/*.c ../models/base/*.c
  ../models/net/*.c ../models/wire/*.c)
add_library(uncovered OBJECT ${uncovered} engines/libfuzzer_mutator.c targets/reference.c)
target_link_libraries(uncovered PRIVATE fuzzing)
if(NOT CMAKE_C_COMPILER MATCHES afl)
  target_compile_options(uncovered PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
foreach(name ibcm iwarp)
  target_link_libraries(fuzz-${name} PRIVATE uncovered)
endforeach()
