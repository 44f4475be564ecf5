groundwork_library(explain FOLDERS vlm study USES gw_perception gw_reasoners)
