groundwork_library(explain FOLDERS baselines cases intake narrator rules scores USES gw_perception)
# The inner loops need -O3 to be vectorised, and give the same sums on every processor.
target_compile_options(gw_explain PRIVATE -ffp-contract=off)
set_source_files_properties(vector.c rules/lead.c rules/regression.c PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(study)
add_subdirectory(vlm)
