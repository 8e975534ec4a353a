# The size and shape of each whole particle. Particles that touch count as one.
#
#   voxspan generate spheres powder.h5 --shape 128,128,128
#   voxspan run particles.yaml

input:
  file: powder.h5
  voxel_size: 0.65
  unit: um

foreground:
  above: 0
  fill_holes: true        # a hollow particle is measured by its outside

labeling:
  connectivity: 26

filter:
  min_voxels: 27          # smaller specks are noise
  touching_border: false  # a cut particle would bias the sizes

measure: [shape, surface]

output:
  file: particles.h5
  csv: particles.csv
  report: particles.html
