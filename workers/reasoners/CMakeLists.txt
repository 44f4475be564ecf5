if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ilp/CMakeLists.txt)
  add_subdirectory(ilp)
endif()
