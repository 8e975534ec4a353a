# The pores of a synthetic grey scan, with every kind of output.
#
#   voxspan generate scan demo.h5 --shape 256,256,256
#   voxspan run demo.yaml

input:
  file: demo.h5
  voxel_size: 5
  unit: um

foreground:
  otsu: below  # pores are dark

measure: [shape, surface, profiles]

output:
  file: demo_result.h5
  csv: demo_result.csv
  xdmf: true
  report: demo_result.html
