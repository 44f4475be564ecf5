groundwork_library(proto USES gw_logic PACKAGES libzmq msgpack)
