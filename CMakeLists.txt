# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
cmake_minimum_required(VERSION 3.21)
project(rdmadrill VERSION 0.2.0 LANGUAGES C)

option(RDMADRILL_WERROR "Treat warnings as errors" OFF)
option(RDMADRILL_TESTS "Build the unit tests, which need cmocka" OFF)
option(RDMADRILL_FUZZ "Build the fuzz targets, which need clang" OFF)
set(RDMADRILL_SANITIZERS "" CACHE STRING "For -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# require(NAME MODULE DEBIAN_PACKAGE) gives the target PkgConfig::NAME.
function(require name module package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${module} is missing. On Debian, install ${package}, or run ci/install.")
  endif()
endfunction()

require(archive libarchive libarchive-dev)
require(crypto libcrypto libssl-dev)
require(dw libdw libdw-dev)
require(isal libisal libisal-dev)
require(jansson jansson libjansson-dev)
require(pcap libpcap libpcap-dev)
require(zlib zlib zlib1g-dev)
require(rdmacm librdmacm librdmacm-dev)
require(umad libibumad libibumad-dev)
require(verbs libibverbs libibverbs-dev)

add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wmissing-prototypes
  -Wno-format-nonliteral -Wno-unused-parameter -Wno-missing-field-initializers
  $<$<BOOL:${RDMADRILL_WERROR}>:-Werror>)

# These run in the guest or in an engine, with no room for sanitizers, so they come before them.
add_subdirectory(harness/libibcm)
add_subdirectory(harness/agent)
if(NOT RDMADRILL_FUZZ)
  add_subdirectory(fuzz/engines)
endif()
if(RDMADRILL_SANITIZERS)
  add_compile_options(-fsanitize=${RDMADRILL_SANITIZERS} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RDMADRILL_SANITIZERS})
endif()
# Whoever names an engine has put its instrumentation into CFLAGS, as OSS-Fuzz does.
set(RDMADRILL_FUZZING_ENGINE "$ENV{LIB_FUZZING_ENGINE}" CACHE STRING "What the fuzz targets link")
if(RDMADRILL_FUZZ AND NOT RDMADRILL_FUZZING_ENGINE)
  set(RDMADRILL_FUZZING_ENGINE -fsanitize=fuzzer)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(models)
add_subdirectory(harness)
add_subdirectory(reports)
add_subdirectory(fuzz)
add_subdirectory(cli)
if(RDMADRILL_TESTS)
  enable_testing()
  add_subdirectory(tests/tools)
  add_subdirectory(tests/unit)
endif()

# The program looks for its data beside itself. In a build, that leads back to the sources.
set(data ${PROJECT_BINARY_DIR}/share/rdmadrill)
file(MAKE_DIRECTORY ${data})
file(REAL_PATH ${data} data)
foreach(directory scenarios scenarios/must-pass scenarios/expectations reports/schemas targets
    harness/kernel harness/lab)
  cmake_path(GET directory FILENAME name)
  file(REAL_PATH ${PROJECT_SOURCE_DIR}/${directory} source)
  file(RELATIVE_PATH link ${data} ${source})
  file(CREATE_LINK ${link} ${data}/${name} SYMBOLIC)
endforeach()

add_subdirectory(packaging)
