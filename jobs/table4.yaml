# Table 4 of the SlotVAE paper: is a lesion malignant? Models learn from HAM10000, split by lesion,
# and are tested there and, unchanged, on the melanoma set. `auto` sees only HAM10000's validation
# images when it chooses. The models are those of table5, so one --cache serves both.
data: $GROUNDWORK_DATA/ham10000
data_hint: >-
  HAM10000 is published at https://doi.org/10.7910/DVN/DBW86T, and the "Melanoma Skin Cancer Dataset
  of 10000 Images" on Kaggle. Unpack them as $GROUNDWORK_DATA/ham10000 and $GROUNDWORK_DATA/melanoma,
  or give their places with --set data=PATH and --set transfer.to=PATH.
concepts: dx, localization, age
reasoner_share: 0.25
level_of: training # 15% is 1,202 of the 8,012 images that are not tested on
transfer:
  to: $GROUNDWORK_DATA/melanoma
  mapping:
    - dx=mel,bcc,akiec -> malignant=yes
    - dx=nv,bkl,vasc,df -> malignant=no

supervision: [1%, 15%, 25%, 50%, 75%]
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted

model: [auto, dinov2_centre, dinov2, dinov2_slots, resnet_slots]
candidates: [dinov2_centre, dinov2, dinov2_slots, resnet_slots]
choose_by: auroc.dx
slots: 2

scale: small
scales:
  small:
    include:
      - {model: [slotvae, global_vae], width: 128, height: 96, steps: 3000}
  paper:
    include:
      - {model: [slotvae, global_vae], width: 128, height: 96, steps: 30000}
