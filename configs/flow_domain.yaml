# The pore space that connects the two ends of a segmented rock, as a mask for a flow solver.
#
#   voxspan generate blobs rock.h5 --shape 128,128,128
#   voxspan run flow_domain.yaml

input:
  file: rock.h5

foreground:
  equals: 1            # the value of the pores

labeling:
  connectivity: 6      # fluid passes through faces only

filter:
  percolating: z       # drops closed pores, and those open to one end only

output:
  file: flow_domain.h5
  labels: false        # the mask is enough
  mask_file: flow_domain.raw
  mask_values: [1, 0]  # 1 for solid, 0 for fluid
