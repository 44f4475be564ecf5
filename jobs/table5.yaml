# Table 5 of the SlotVAE paper: three diagnostic rules, learned from the facts that each model
# predicts about HAM10000, split by lesion. As in the paper, the facts are diagnosis, site and age.
data: $GROUNDWORK_DATA/ham10000
data_hint: >-
  HAM10000 is published at https://doi.org/10.7910/DVN/DBW86T. Unpack it as
  $GROUNDWORK_DATA/ham10000, or give its place with --set data=PATH.
concepts: dx, localization, age
reasoner_share: 0.25
level_of: training # 15% is 1,202 of the 8,012 images that are not tested on

supervision: [1%, 15%, 25%, 50%, 75%]
seeds: [1, 2, 3, 4, 5]
device: auto

rules:
  is_malignant: dx=mel or dx=bcc or dx=akiec
  is_mel_or_bcc: dx=mel or dx=bcc
  is_mel_on_back: dx=mel and localization=back

reasoners: [ilp, tree, bayes, nscl]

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
