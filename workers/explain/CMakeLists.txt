groundwork_library(explain USES gw_perception gw_reasoners)

foreach(part vlm study)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
