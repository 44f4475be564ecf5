find_package(OpenMP REQUIRED COMPONENTS C)
groundwork_library(base USES m ${CMAKE_DL_LIBS} OpenMP::OpenMP_C
                   PACKAGES glib-2.0 jansson libsodium yajl yaml-0.1)
