# Chains from annotated concepts, which needs no images: how long they are and how well they stand for
# the diagnosis, with a budget and without one (0), as in Table 2 of the NeRD paper.
data: [$GROUNDWORK_DATA/derm7pt, $GROUNDWORK_DATA/f17k-skincon]
data_hint: >-
  The tables are published at https://derm.cs.sfu.ca, https://github.com/mattgroh/fitzpatrick17k and
  https://skincon-dataset.github.io. Put them in $GROUNDWORK_DATA/derm7pt and
  $GROUNDWORK_DATA/f17k-skincon, or give a place with --set data=PATH.
seeds: [0]

explain:
  vision: none
  statements: [2, 5, 0]
