groundwork_library(proto USES gw_logic PACKAGES libzmq msgpack)

# Only this module refers to ZeroMQ's symbols, so --as-needed keeps the library out of the programs.
add_library(groundwork-zeromq MODULE zeromq/table.c)
target_link_libraries(groundwork-zeromq PRIVATE PkgConfig::libzmq)
add_dependencies(gw_proto groundwork-zeromq)
