add_subdirectory(ilp)
groundwork_library(reasoners FOLDERS search tree bayes nscl folder USES gw_logic gw_ilp)
