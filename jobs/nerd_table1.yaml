# Table 1 of the NeRD paper: diagnosis and concept accuracy from images, for the black box, the four
# bottleneck models, WISE and NeRD. The metrics `corrected.*` are its Table 3. The paper trained
# InceptionV3 where this job uses frozen backbones; its rows with Qwen3-VL are in docs/vlm.md.
data: [$GROUNDWORK_DATA/derm7pt, $GROUNDWORK_DATA/f17k-skincon]
data_hint: >-
  Derm7pt is published at https://derm.cs.sfu.ca, Fitzpatrick17k at
  https://github.com/mattgroh/fitzpatrick17k and SkinCon at https://skincon-dataset.github.io. Unpack
  them, with their images, as $GROUNDWORK_DATA/derm7pt and $GROUNDWORK_DATA/f17k-skincon, or give a
  place with --set data=PATH.
seeds: [1]
device: auto

explain:
  vision: [dinov2, resnet]
  refit: false # as in the paper, models learn from the training split alone

scale: small
scales:
  paper:
    seeds: [1, 2, 3, 4, 5]
    explain: {vision: [dinov2, facebook/dinov2-base, resnet, timm/resnet50.a1_in1k]}
