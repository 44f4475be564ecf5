groundwork_library(study USES gw_explain)
groundwork_embed(gw_study rating.css rating.js)
