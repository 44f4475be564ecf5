cmake_minimum_required(VERSION 3.22)
project(groundwork VERSION 0.1.0 LANGUAGES C)

option(GROUNDWORK_WERROR "Treat warnings as errors" OFF)
option(GROUNDWORK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

include(cmake/Compiler.cmake)
include(cmake/Targets.cmake)

foreach(folder base logic proto workers/nn workers/data workers/backbones workers/perception
               workers/reasoners workers/explain workers/report workers/runtime coordinator cli library)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/library)
endif()
