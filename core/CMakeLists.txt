voxspan_add_folders(base kernels distributed pipeline)
