# A whole pipeline that takes seconds, with training groups of two ranks. Its steps are few and
# large, since on a loaded machine ranks lose a time slice whenever they wait for each other.
pool: 32
held_out: 10
train_size: 40
test_size: 20
supervision: [8]
seeds: [1]
device: cpu
ranks: 2
model: {width: 48, height: 32, encoder: "1x1:16 2x2/2:16", slots: 6, slot_hidden: 16, steps: 300, batch: 32}
rules:
  red: exists red sphere
  "it's $(touch planted)": exactly 2 metal
reasoners: [ilp, tree]
