# One of the six domain shifts in section 4.2 of the SlotVAE paper: CLEVR to ClevrTex.
# A model is tested on the target as it is, with new linear heads, and after fine-tuning, beside
# one that has seen only the target.
# At the small scale both data sets are rendered stand-ins.
data_hint: >-
  CLEVR is published at https://cs.stanford.edu/people/jcjohns/clevr/, and ClevrTex at
  https://www.robots.ox.ac.uk/~vgg/data/clevrtex/.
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
    transfer: {to: rendered-textured, tuning_steps: 12000} # textures hide outlines
    steps: 3000
  paper:
    data: $GROUNDWORK_DATA/clevr
    transfer: {to: "$GROUNDWORK_DATA/clevrtex", tuning_steps: 30000}
    steps: 30000
