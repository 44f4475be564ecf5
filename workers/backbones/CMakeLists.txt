groundwork_library(backbones USES gw_data gw_nn)
set_source_files_properties(centre.c PROPERTIES COMPILE_OPTIONS -fopenmp-simd)

# The optional module libgroundwork-download.so. Without it, models come from folders or the cache.
pkg_check_modules(libcurl IMPORTED_TARGET libcurl>=7.85)
if(libcurl_FOUND)
  add_library(groundwork-download MODULE download/download.c download/handle.c download/http.c)
  target_link_libraries(groundwork-download PRIVATE gw_base PkgConfig::libcurl)
  add_dependencies(gw_backbones groundwork-download)
endif()
