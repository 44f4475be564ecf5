groundwork_library(ilp USES gw_logic)
