pool: 600
held_out: 4
train_size: 25
test_size: 15
supervision: [600]
seeds: [1]
device: cpu
ranks: 1
model: {width: 96, height: 64, encoder: "3x3:16 3x3:16+", slots: 8, slot_hidden: 16, head_hidden: 0, steps: 1500}
rules: {red: exists red object}
facts: predicted
reasoners: [ilp, tree, bayes]
