groundwork_library(report FOLDERS draw page results sections USES gw_data)
groundwork_embed(gw_report page/page.css page/page.js results/papers.json)

# PDF and PNG files are written by a module, since cairo and its fonts are slow to load.
pkg_check_modules(pangocairo IMPORTED_TARGET pangocairo)
if(pangocairo_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS cairo/*.c)
  add_library(groundwork-cairo MODULE ${sources})
  target_link_libraries(groundwork-cairo PRIVATE gw_data PkgConfig::pangocairo)
  add_dependencies(gw_report groundwork-cairo)
else()
  message(STATUS "pangocairo not found: figures cannot be saved as PDF or PNG")
endif()
