# One of the six domain shifts in section 4.2 of the SlotVAE paper: CLEVR to 2D CLEVR.
# A model is tested on the target as it is, with new linear heads, and after fine-tuning, beside
# one that has seen only the target.
# The 2D images are a rendered stand-in, and at the small scale so are the 3D ones.
data_hint: CLEVR is published at https://cs.stanford.edu/people/jcjohns/clevr/.
supervision: 700
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted
model: {tuning_rate: 0.6}

transfer:
  stage: [zero_shot, probe, fine_tune, scratch]
  labels: 700

scale: small
scales:
  small:
    data: rendered
    transfer: {to: rendered-2d, tuning_steps: 3000}
    steps: 3000
  paper:
    data: $GROUNDWORK_DATA/clevr
    transfer: {to: rendered-2d, tuning_steps: 30000}
    steps: 30000
