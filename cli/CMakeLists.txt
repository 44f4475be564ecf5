# Each commands/NAME.c defines `command_NAME`; the table of commands is made from the file names.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(table "")
foreach(file ${commands})
  cmake_path(GET file STEM name)
  string(APPEND table "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${table}")

get_property(libraries GLOBAL PROPERTY GROUNDWORK_LIBRARIES)
add_library(gw_cli OBJECT ${sources})
target_include_directories(gw_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gw_cli PUBLIC ${libraries})

add_executable(groundwork)
target_link_libraries(groundwork PRIVATE gw_cli)

# The same program as a rank of an MPI job. Kept apart so that `groundwork` starts quickly.
find_package(MPI REQUIRED COMPONENTS C)
add_executable(groundwork-rank ${PROJECT_SOURCE_DIR}/workers/perception/mpi/group.c)
target_link_libraries(groundwork-rank PRIVATE gw_cli MPI::MPI_C)
