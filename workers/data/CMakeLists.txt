find_library(CSV_LIBRARY csv REQUIRED)
groundwork_library(data FOLDERS cache codecs readers render splits USES gw_logic ${CSV_LIBRARY}
                   PACKAGES libpng libjpeg libdeflate libexif yajl)

# Without fused multiply-adds, every processor draws the same scenes and pixels.
target_compile_options(gw_data PRIVATE -ffp-contract=off)

function(render_kernel name)
  add_library(render_${name} OBJECT render/kernel/kernel.c)
  target_link_libraries(render_${name} PRIVATE gw_logic)
  target_compile_definitions(render_${name} PRIVATE KERNEL=kernel_${name})
  # Checking every vector on the stack would slow all tests that draw, and it allocates nothing.
  target_compile_options(render_${name} PRIVATE -ffp-contract=off -fno-sanitize=all ${ARGN})
  target_sources(gw_data PRIVATE $<TARGET_OBJECTS:render_${name}>)
endfunction()

render_kernel(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  render_kernel(avx2 -mavx2)
  render_kernel(avx512 -mavx512dq)
endif()

# Array files are read by modules, since their libraries are slow to load and not always wanted.
function(array_module name package)
  pkg_check_modules(${package} IMPORTED_TARGET ${package})
  if(NOT ${package}_FOUND)
    message(STATUS "${package} not found: ${name} files cannot be read")
    return()
  endif()
  add_library(groundwork-${name} MODULE arrays/${name}.c)
  target_link_libraries(groundwork-${name} PRIVATE gw_base PkgConfig::${package})
  add_dependencies(gw_data groundwork-${name})
endfunction()

array_module(npz libzip)
array_module(hdf5 hdf5)
