groundwork_library(perception USES gw_data gw_nn)
