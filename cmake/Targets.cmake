# How a folder becomes a target.
find_package(PkgConfig REQUIRED)

# Programs and loadable modules sit side by side, which is how they find each other.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Once installed, they still find libraries that came from conda or from a cluster's modules.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# groundwork_library(NAME [FOLDERS sub...] [USES target...] [PACKAGES pkg-config-name...])
# makes the static library gw_NAME from the C files of this folder and of FOLDERS.
function(groundwork_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;USES;PACKAGES" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS *.c ${ARG_FOLDERS})
  add_library(gw_${name} STATIC ${sources})
  target_link_libraries(gw_${name} PUBLIC ${ARG_USES})
  foreach(package ${ARG_PACKAGES})
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
    target_link_libraries(gw_${name} PUBLIC PkgConfig::${package})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY GROUNDWORK_LIBRARIES gw_${name})
endfunction()

# groundwork_bytes(VARIABLE FILE) gives a file's bytes and a NUL, to initialise an array of unsigned
# char. The build is configured again when the file changes.
function(groundwork_bytes variable file)
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  set(${variable} "${bytes}0" PARENT_SCOPE)
endfunction()

# groundwork_embed(TARGET FILE...) writes those of each file to NAME.inc, for the target to include.
function(groundwork_embed target)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    groundwork_bytes(bytes ${file})
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
