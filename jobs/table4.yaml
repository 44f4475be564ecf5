# Table 4 of the SlotVAE paper: is a lesion malignant? Models learn from HAM10000, split by lesion,
# and are tested there and, unchanged, on the melanoma set. `auto` sees only HAM10000's validation
# images when it chooses.
data: $GROUNDWORK_DATA/ham10000
data_hint: >-
  HAM10000 is published at https://doi.org/10.7910/DVN/DBW86T, and the "Melanoma Skin Cancer Dataset
  of 10000 Images" on Kaggle. Unpack them as $GROUNDWORK_DATA/ham10000 and $GROUNDWORK_DATA/melanoma,
  or give their places with --set data=PATH and --set transfer.to=PATH.
reasoner_share: 0.1 # no rules are learned here, so these images serve only for validation
transfer:
  to: $GROUNDWORK_DATA/melanoma

supervision: [1%, 15%, 25%, 50%, 75%]
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted

model: [auto, dinov2_centre, dinov2, dinov2_slots, resnet_slots]
candidates: [dinov2_centre, dinov2, dinov2_slots, resnet_slots]
choose_by: auroc.malignant
slots: 2

scale: small
scales:
  small:
    include:
      - {model: [slotvae, global_vae], width: 128, height: 96, steps: 3000}
  paper:
    include:
      - {model: [slotvae, global_vae], width: 128, height: 96, steps: 30000}
