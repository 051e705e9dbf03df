"""Inference on a small batch on an NVIDIA GPU, as one kernel for each layer.

cuDNN launches kernels for every step, and at a small batch their launches are most of its time.
"""

from birnn.layers.gpu.launch import run
from birnn.layers.gpu.plan import Plan, plan_for

__all__ = ["Plan", "plan_for", "run"]
