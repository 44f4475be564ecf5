groundwork_library(runtime FOLDERS plan tasks USES gw_proto gw_perception gw_reasoners gw_explain)

# It is loaded into mpirun, which has no sanitizer runtime.
add_library(groundwork-loopback MODULE loopback/bind.c)
target_compile_options(groundwork-loopback PRIVATE -fno-sanitize=all)
target_link_options(groundwork-loopback PRIVATE -fno-sanitize=all)
add_dependencies(gw_runtime groundwork-loopback)
