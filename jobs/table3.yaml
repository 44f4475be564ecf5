# Table 3 of the SlotVAE paper: its five rules and two harder ones from section 4.1, learned by four
# reasoners from true and from predicted facts. Levels are shares of 70,000 images.
data: rendered
supervision: [1%, 15%]
seeds: [1, 2, 3, 4, 5]
train_size: [500, 5000]
device: auto

rules:
  existential: exists large red sphere
  conjunctive: exists blue sphere and exists yellow cube
  disjunctive: exists green metal cylinder or exists yellow rubber cube
  cardinality: exactly 2 metal
  universal: all sphere are blue
  two_spheres: exists large blue sphere and exists small yellow sphere
  relational: exists blue sphere in front of yellow cube

reasoners: [ilp, tree, bayes, nscl]
facts: [truth, predicted]

scale: small
scales:
  small:
    pool: 7000
    model: {steps: 6000}
  paper:
    pool: 70000
    test_size: 5000
    model: {steps: 60000}
