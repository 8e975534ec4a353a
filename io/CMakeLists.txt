voxspan_add_folders(hdf5 config input output synthetic checkpoint export report)
