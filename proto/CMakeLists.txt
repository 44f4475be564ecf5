pkg_search_module(messagepack REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack) # renamed in 6.0
groundwork_library(proto USES gw_logic PkgConfig::messagepack PACKAGES libzmq)

# Not as an imported target: CMake reads libzmq's -isystem flag one way on the first configuration
# and another way later, which would rebuild everything above this folder.
pkg_check_modules(libzmq REQUIRED libzmq)
target_include_directories(gw_proto SYSTEM PUBLIC ${libzmq_INCLUDEDIR})
target_link_libraries(gw_proto INTERFACE ${libzmq_LINK_LIBRARIES})

# Only this module and a test refer to its symbols, so --as-needed keeps it out of the programs.
add_library(groundwork-zeromq MODULE zeromq/table.c)
target_include_directories(groundwork-zeromq SYSTEM PRIVATE ${libzmq_INCLUDEDIR})
target_link_libraries(groundwork-zeromq PRIVATE ${libzmq_LINK_LIBRARIES})
add_dependencies(gw_proto groundwork-zeromq)
