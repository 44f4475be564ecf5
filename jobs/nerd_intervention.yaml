# Correcting chains against correcting a bottleneck model, as in Table 3 of the NeRD paper. In place of
# images the models see Derm7pt's criteria with a fifth of them wrong, anew for each seed.
data: $GROUNDWORK_DATA/derm7pt
data_hint: >-
  Derm7pt is published at https://derm.cs.sfu.ca. Only its folder meta/ is needed: put that in
  $GROUNDWORK_DATA/derm7pt, or give its place with --set data=PATH.
seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]

explain:
  corrupt: 0.2
  aim: [accuracy, f1] # the paper's models take the likelier class, as `accuracy` does
