# One of the six domain shifts in section 4.2 of the SlotVAE paper: dSprites to 3D Shapes.
# A model is tested on the target as it is, with new linear heads, and after fine-tuning.
# At the small scale a rendered stand-in takes the place of 3D Shapes.
data_hint: >-
  dSprites is published at https://github.com/google-deepmind/dsprites-dataset, and 3D Shapes at
  https://github.com/google-deepmind/3d-shapes. The small scale reads a subset of 20,000 sprites from
  https://github.com/colleenjg/neuromatch_ssl_tutorial; the full archive can be named in its place.
supervision: 700
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted
model: {width: 64, height: 64, fold: 2, zoom: 0, slots: 2}
pool: 7000
held_out: 1000

transfer:
  stage: [zero_shot, probe, fine_tune]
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
