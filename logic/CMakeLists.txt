groundwork_library(logic USES gw_base)
