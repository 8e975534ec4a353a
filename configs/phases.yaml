# Every phase of a segmented material at once: its share, and how much of it percolates.
# For a segmentation that holds cell ids, leave out `foreground`, so that 0 is background.
#
#   voxspan generate blobs electrode.h5 --shape 128,128,128
#   voxspan run phases.yaml

input:
  file: electrode.h5

foreground: all    # value 0 is a phase too

labeling:
  by_value: true   # neighbours join only within a phase

measure: [phases, surface]

output:
  file: phases.h5
  report: phases.html
