groundwork_library(coordinator USES gw_proto)

# The shipped jobs are compiled in, so that they run by name wherever the program is installed.
file(GLOB jobs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/jobs/*.yaml)
set(table "")
foreach(file ${jobs})
  cmake_path(GET file STEM name)
  groundwork_bytes(bytes ${file})
  string(APPEND table "{\"${name}\", (const unsigned char[]){${bytes}}},\n")
endforeach()
file(CONFIGURE OUTPUT shipped.inc CONTENT "${table}")
target_include_directories(gw_coordinator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
