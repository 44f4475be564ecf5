groundwork_library(explain USES gw_perception gw_reasoners)
# The inner loops need -O3 to be vectorised, and give the same sums on every processor.
target_compile_options(gw_explain PRIVATE -ffp-contract=off)
set_source_files_properties(vector.c regression.c PROPERTIES COMPILE_OPTIONS -O3)

foreach(part vlm study)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
