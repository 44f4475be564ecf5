find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(openblas REQUIRED openblas)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(gw_nn PRIVATE ${sources})
target_include_directories(gw_nn SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
target_compile_definitions(gw_nn PRIVATE OPENBLAS_FOLDER="${openblas_LIBDIR}")
target_link_libraries(gw_nn PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})

# simd/ is compiled once for each instruction set.
file(GLOB simd CONFIGURE_DEPENDS simd/*.c)
function(instruction_set name lanes)
  add_library(gw_nn_${name} OBJECT ${simd})
  target_compile_definitions(gw_nn_${name} PRIVATE ISA=${name} LANES=${lanes})
  target_compile_options(gw_nn_${name} PRIVATE -ffp-contract=fast -fno-trapping-math -fopenmp-simd
                         $<IF:$<BOOL:${GROUNDWORK_SANITIZE}>,-O2,-O3> ${ARGN})
  target_link_libraries(gw_nn_${name} PRIVATE gw_base)
  target_sources(gw_nn PRIVATE $<TARGET_OBJECTS:gw_nn_${name}>)
endfunction()

if(GROUNDWORK_SANITIZE)
  # Checking each unrolled address computation takes minutes to compile. Accesses are still checked.
  set_source_files_properties(simd/multiply.c simd/winograd.c PROPERTIES COMPILE_OPTIONS
    "-fno-sanitize=pointer-overflow,null,alignment,object-size;-fno-sanitize-address-use-after-scope")
endif()

instruction_set(baseline 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Generic tuning declines to fuse the multiply-adds of a running sum.
  instruction_set(avx2 8 -mavx2 -mfma -mtune=skylake)
  instruction_set(avx512 16 -mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma -mtune=skylake-avx512
                  -mprefer-vector-width=512)
endif()
