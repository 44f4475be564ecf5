# Each commands/NAME.c defines `command_NAME`; the table of commands is made from the file names.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
set(table "")
foreach(file ${commands})
  cmake_path(GET file STEM name)
  string(APPEND table "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${table}")

get_property(libraries GLOBAL PROPERTY GROUNDWORK_LIBRARIES)
add_executable(groundwork ${shared} ${commands})
target_include_directories(groundwork PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(groundwork PRIVATE ${libraries})
