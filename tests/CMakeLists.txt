# Every test_*.c is a cmocka program, every e2e/*.bats a test of the built programs, and every
# bench/*.c a benchmark, which is built but never run as a test.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_program(BATS bats REQUIRED)
get_property(libraries GLOBAL PROPERTY GROUNDWORK_LIBRARIES)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC ${libraries} PkgConfig::cmocka)

file(GLOB_RECURSE units RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c)
foreach(file ${units})
  string(REGEX REPLACE "^(workers/)?(.*)test_(.*)\\.c$" "test_\\2\\3" name ${file})
  string(REPLACE / _ name ${name})
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS e2e/*.bats)
foreach(file ${scripts})
  cmake_path(GET file STEM name)
  add_test(NAME e2e_${name} COMMAND ${BATS} --print-output-on-failure ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(e2e_${name} PROPERTIES LABELS e2e TIMEOUT 600
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
endforeach()

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(file ${benchmarks})
  cmake_path(GET file STEM name)
  add_executable(bench_${name} ${file})
  target_link_libraries(bench_${name} PRIVATE test_support)
endforeach()
