groundwork_library(vlm USES gw_explain)
