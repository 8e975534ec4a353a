#pragma once

/// Every format, by the function that describes it. The first that recognises a file reads it.
#define VOXSPAN_FORMATS(FORMAT) \
  FORMAT(raw_format)            \
  FORMAT(tiff_slices_format)    \
  FORMAT(npy_format)            \
  FORMAT(tiff_format)           \
  FORMAT(hdf5_format)
