"""The PyTorch twin: any Groundwork network, run from the description that `bench_case` writes.

It serves two ends. It is a second, independent statement of every operation, whose gradients come
from autograd; and it is the peer of the speed comparisons, so it is written to be fast. Maps are
[images x planes, height, width, channels], which convolutions see as channels-last tensors, and
sets of slots are [images, 1, slots, channels].
"""
