# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What is installed beside the programs, and the packages that CPack makes of it all.
set(root ${PROJECT_SOURCE_DIR})
set(data share/rdmadrill)

install(TARGETS rdmadrill rdmadrill-agent)
install(DIRECTORY ${root}/scenarios DESTINATION ${data} PATTERN must-pass EXCLUDE
  PATTERN expectations EXCLUDE)
install(DIRECTORY ${root}/scenarios/must-pass ${root}/scenarios/expectations ${root}/reports/schemas
  ${root}/ci/recipes ${root}/examples ${root}/harness/kernel ${root}/harness/agent
  DESTINATION ${data} PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY ${root}/harness/remote/examples/ DESTINATION ${data}/targets)
install(DIRECTORY ${root}/harness/lab/scripts ${root}/harness/lab/image DESTINATION ${data}/lab
  USE_SOURCE_PERMISSIONS)
install(FILES ${root}/harness/pytest/pytest_rdmadrill.py DESTINATION lib/python3/dist-packages)
install(FILES completion.sh DESTINATION share/bash-completion/completions RENAME rdmadrill)
install(FILES ${root}/README.md ${root}/LICENSE DESTINATION share/doc/rdmadrill)
install(DIRECTORY ${root}/docs ${root}/LICENSES DESTINATION share/doc/rdmadrill)

# So that the manual's links into the source tree hold where it is installed.
set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links}/ci ${links}/harness ${links}/reports)
foreach(place scenarios examples reports/schemas targets ci/expectations ci/recipes harness/agent
    harness/kernel harness/lab)
  cmake_path(GET place FILENAME name)
  string(REGEX REPLACE "[^/]+" ".." up ${place})
  file(CREATE_LINK ../${up}/rdmadrill/${name} ${links}/${place} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../include/rdmadrill/models ${links}/models SYMBOLIC)
install(DIRECTORY ${links}/ DESTINATION share/doc/rdmadrill)

configure_file(rdmadrill-models.pc.in rdmadrill-models.pc @ONLY)
set(library ${CMAKE_CURRENT_BINARY_DIR}/library)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/models/*.h ${root}/models/*.def)
add_custom_command(OUTPUT ${library}/librdmadrill-models.a DEPENDS models make-library ${headers}
  COMMAND ${CMAKE_COMMAND} -E env NM=${CMAKE_NM} OBJCOPY=${CMAKE_OBJCOPY}
    ${CMAKE_CURRENT_SOURCE_DIR}/make-library ${root}/models $<TARGET_FILE:models> ${library}
    $<TARGET_OBJECTS:models> COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(installed-models ALL DEPENDS ${library}/librdmadrill-models.a)
install(FILES ${library}/librdmadrill-models.a DESTINATION lib/rdmadrill)
install(DIRECTORY ${library}/models DESTINATION include/rdmadrill)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rdmadrill-models.pc DESTINATION lib/pkgconfig)

set(manual ${CMAKE_CURRENT_BINARY_DIR}/man1)
if(NOT CMAKE_CROSSCOMPILING AND NOT RDMADRILL_FUZZ)
  add_custom_command(OUTPUT ${manual}/rdmadrill.1 DEPENDS rdmadrill make-manual rdmadrill.1.tail
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:rdmadrill> ${manual} VERBATIM)
  add_custom_target(manual ALL DEPENDS ${manual}/rdmadrill.1)
  install(DIRECTORY ${manual} DESTINATION share/man)
endif()
install(FILES rdmadrill-agent.1 DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "conformance and fuzz harness for RDMA connection management")
set(CPACK_PACKAGE_DESCRIPTION "It plays the far end of the InfiniBand CM and of iWARP, against
Linux's drivers in a QEMU guest or against a device on a cable.")
set(CPACK_PACKAGE_CONTACT "The rdmadrill project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/harness/libibcm)
# What the lab needs, to put a guest together and to build drivers and kernels for it.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS qemu-system-x86 "busybox-static | busybox"
  ibverbs-providers iproute2 kmod cpio xz-utils binutils gcc libc6-dev make rsync bc bison flex libelf-dev
  libssl-dev debian-archive-keyring)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "afl++, libisal-dev, python3-pytest, python3-pytest-xdist")
include(CPack)
