# The whole pipeline on real CLEVR images: the full release, or any part of it in the same layout.
# Below 2,000 images the data is cross-validated, so the rules are ones that many scenes satisfy.
data: $GROUNDWORK_DATA/clevr
data_hint: >-
  CLEVR v1.0 is published at https://cs.stanford.edu/people/jcjohns/clevr/. Unpack it and name the
  folder $GROUNDWORK_DATA/clevr, or give its place with --set data=PATH.

supervision: [15%, 100%]
device: auto

rules:
  red_metal: exists red metal
  large_metal_sphere: exists large metal sphere
  two_metal: exactly 2 metal

reasoners: [ilp, tree, bayes]

scale: small
scales:
  small:
    seeds: [1]
    model: {steps: 2000}
  paper:
    seeds: [1, 2, 3, 4, 5]
    supervision: [1%, 15%, 100%]
    train_size: 5000
    model: {steps: 30000}
