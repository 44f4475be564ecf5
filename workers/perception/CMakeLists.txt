groundwork_library(perception FOLDERS diagnostics umap USES gw_backbones gw_data gw_nn)
# Wider registers compute the same layout, as no sum is reordered or fused.
set_source_files_properties(umap/layout.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=off")
set_source_files_properties(lbfgs.c linear_fit.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-ffp-contract=fast")
