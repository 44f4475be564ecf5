groundwork_library(perception USES gw_backbones gw_data gw_nn)
