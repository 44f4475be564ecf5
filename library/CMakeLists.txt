# libgroundwork.so, for other programs (docs/library.md).
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(libgroundwork SHARED ${sources})
target_link_libraries(libgroundwork PRIVATE gw_perception gw_reasoners)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(libgroundwork PROPERTIES OUTPUT_NAME groundwork VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LINK_DEPENDS ${exports})
# OpenMP's threads outlive a call, so unloading the library, and with it OpenMP, would crash them.
target_link_options(libgroundwork PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
if(NOT GROUNDWORK_SANITIZE) # Clang leaves the sanitizers' runtime to the program
  target_link_options(libgroundwork PRIVATE LINKER:--no-undefined)
endif()

if(BUILD_TESTING)
  add_executable(learn_and_apply example/learn_and_apply.c)
  target_include_directories(learn_and_apply PRIVATE .)
  target_link_libraries(learn_and_apply PRIVATE libgroundwork)
endif()
