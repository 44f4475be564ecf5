# Table 2 of the SlotVAE paper: what the number of slots does to concepts of skin lesions.
# Images are split by lesion; --set split_by=image gives the paper's split.
data: $GROUNDWORK_DATA/ham10000
data_hint: >-
  HAM10000 is published at https://doi.org/10.7910/DVN/DBW86T. Unpack it as
  $GROUNDWORK_DATA/ham10000, or give its place with --set data=PATH.
concepts: dx, localization, age
reasoner_share: 0.05

supervision: [1%, 15%, 25%, 50%, 75%]
seeds: [1, 2, 3, 4, 5]
device: auto
facts: predicted

model:
  slots: [1, 2, 5, 10]
  global_slot: false # as in the paper, concepts are read from the slots alone
  width: 128
  height: 96

scale: small
scales:
  small:
    model: {steps: 3000}
    include:
      - {slots: 2, global_slot: true}
  paper:
    model: {steps: 30000, global_slot: [false, true]}
