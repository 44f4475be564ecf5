# From rendered images to a table of F1 scores, in a few minutes on two cores. Needs no download.
data: rendered
pool: 1500
held_out: 500
train_size: 300
test_size: 300

# Shares of CLEVR's 70,000 training images: 70 and 700 labelled ones.
supervision: [0.1%, 1%]
seeds: [1, 2]
device: auto
ranks: 2

model:
  steps: 600

rules:
  large_red_sphere: exists large red sphere
  two_metal: exactly 2 metal
  spheres_blue: all sphere are blue

reasoners: [ilp, tree, bayes]
