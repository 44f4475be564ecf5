# One of the six domain shifts in section 4.2 of the SlotVAE paper: dSprites to 3D Shapes.
# A model is tested on the target as it is, with new linear heads, and after fine-tuning, beside
# one that has seen only the target.
# At the small scale a rendered stand-in takes the place of 3D Shapes.
data_hint: >-
  dSprites is published at https://github.com/google-deepmind/dsprites-dataset, and 3D Shapes at
  https://github.com/google-deepmind/3d-shapes. The small scale reads a subset of 20,000 sprites from
  https://github.com/colleenjg/neuromatch_ssl_tutorial; the full archive can be named in its place.
supervision: 700
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted
pool: 7000
held_out: 1000

model:
  width: 64
  height: 64
  slots: 2
  # Cells of 8 pixels, each of which sees the whole of a large object.
  fold: 2
  encoder: 1x1:32 2x2/2:32 3x3:32+ 2x2/2:64 3x3:64+ 3x3:64+ 3x3:64+
  zoom: 0 # scale is a concept
  patches: 0 # nothing is ever hidden
  image_weight: 0
  unlabelled: ignore # with one object an image, these steps are better spent on the labels
  tuning_rate: 1 # little of the source carries over

transfer:
  stage: [zero_shot, probe, fine_tune, scratch]
  labels: 700
  target_pool: 7000
  target_held_out: 1000
  mapping:
    - shape=square -> shape=cube
    - shape=ellipse -> shape=sphere

scale: small
scales:
  small:
    data: $GROUNDWORK_DATA/dsprites/dsprites_subset.npz
    transfer: {to: rendered-shapes3d, tuning_steps: 3000}
    steps: 3000
  paper:
    data: $GROUNDWORK_DATA/dsprites
    transfer: {to: "$GROUNDWORK_DATA/3dshapes.h5", tuning_steps: 30000}
    steps: 30000
