groundwork_library(perception FOLDERS diagnostics umap USES gw_backbones gw_data gw_nn)
target_compile_options(gw_perception PRIVATE -fopenmp-simd)
