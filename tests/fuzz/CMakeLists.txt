# The table of parsers, which test_replay.c runs on kept inputs and the fuzzer on its own.
option(GROUNDWORK_FUZZ "Build the libFuzzer program (needs clang and GROUNDWORK_SANITIZE)" OFF)

file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_targets STATIC ${sources} ${PROJECT_SOURCE_DIR}/cli/runs/campaign.c
            ${PROJECT_SOURCE_DIR}/cli/runs/reporting.c)
get_property(libraries GLOBAL PROPERTY GROUNDWORK_LIBRARIES)
target_link_libraries(fuzz_targets PUBLIC ${libraries} test_support)
target_link_libraries(test_fuzz_replay PRIVATE fuzz_targets)

if(NOT GROUNDWORK_FUZZ)
  return()
endif()
if(NOT GROUNDWORK_SANITIZE OR NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "GROUNDWORK_FUZZ needs clang and -DGROUNDWORK_SANITIZE=ON")
endif()

foreach(target ${libraries} fuzz_targets groundwork-npz)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O1 -fsanitize=fuzzer-no-link)
  endif()
endforeach()
# The vector kernels parse nothing, and take minutes to compile when instrumented.
foreach(target gw_nn_baseline gw_nn_avx2 gw_nn_avx512 render_portable render_avx2 render_avx512)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
  endif()
endforeach()

add_executable(groundwork-fuzz fuzzer.c)
target_link_libraries(groundwork-fuzz PRIVATE fuzz_targets)
target_link_options(groundwork-fuzz PRIVATE -fsanitize=fuzzer)
