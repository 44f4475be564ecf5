# Table 1 of the SlotVAE paper: how perception fares as labels get fewer, and whether its facts
# still let ILP learn the three rules of section 4.1. Levels are shares of 70,000 images.
data: rendered
supervision: [1%, 5%, 15%, 25%, 50%, 75%, 100%]
seeds: [1, 2, 3, 4, 5]
device: auto

rules:
  easy: exists yellow sphere
  medium: exists large blue sphere and exists small yellow sphere
  hard: exists blue sphere in front of yellow cube

reasoners: [ilp]

scale: small
scales:
  small:
    pool: 7000
    model: {steps: 6000}
  paper:
    pool: 70000
    held_out: 15000
    train_size: 5000
    model: {steps: 60000}
