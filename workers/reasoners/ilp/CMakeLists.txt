groundwork_library(ilp USES gw_logic)

# Background knowledge beyond Datalog runs on SWI-Prolog, in a module that is loaded when needed.
set(names ${CMAKE_CURRENT_BINARY_DIR}/prolog_names.inc)
pkg_check_modules(swipl IMPORTED_TARGET swipl)
find_program(SWIPL swipl)
if(swipl_FOUND AND SWIPL)
  add_library(groundwork-prolog MODULE swipl/module.c)
  target_link_libraries(groundwork-prolog PRIVATE gw_ilp PkgConfig::swipl)
  add_custom_command(OUTPUT ${names} DEPENDS swipl/names.pl VERBATIM
    COMMAND ${SWIPL} -q -f none -g main -t halt ${CMAKE_CURRENT_SOURCE_DIR}/swipl/names.pl -- ${names})
else()
  message(STATUS "SWI-Prolog not found: `learn` will take only facts and Datalog")
  file(CONFIGURE OUTPUT ${names} CONTENT "")
endif()
target_sources(gw_ilp PRIVATE ${names})
target_include_directories(gw_ilp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(background.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
