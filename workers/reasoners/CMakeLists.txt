if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ilp/CMakeLists.txt)
  add_subdirectory(ilp)
endif()
groundwork_library(reasoners FOLDERS search tree bayes nscl USES gw_logic)
