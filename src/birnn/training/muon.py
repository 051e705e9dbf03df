"""Muon (Jordan et al. 2024): momentum whose singular values are pushed towards one.

`torch.optim.Muon` always multiplies in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import torch

_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 4


class InnerLinear(torch.nn.Linear):
    """A linear layer that is not an output layer, and so learns faster under Muon."""


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float, *, bf16: bool
    ) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.95})
        self.dtype = torch.bfloat16 if bf16 else torch.float32
        self._replayed = cache(_replayed)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                state = self.state[matrix]
                if not state:
                    state["momentum"] = torch.zeros_like(matrix)
                state["momentum"].lerp_(matrix.grad, 1 - group["momentum"])
                ahead = matrix.grad.lerp(state["momentum"], group["momentum"])
                if matrix.is_cuda:
                    update = self._replayed(matrix.shape, matrix.device)(ahead)
                else:
                    update = orthogonalize(ahead.to(self.dtype))
                tallness = max(1, matrix.shape[0] / matrix.shape[1])
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update, alpha=-group["lr"] * tallness**0.5)


def _replayed(shape: torch.Size, device: torch.device) -> Callable[[torch.Tensor], torch.Tensor]:
    """`orthogonalize` as one CUDA graph, for it takes longer to launch than to run."""
    given, graph = torch.ones(shape, device=device), torch.cuda.CUDAGraph()
    orthogonalize(given)  # cuBLAS cannot start within a capture
    stream = torch.cuda.Stream(device)
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        result = orthogonalize(given)

    def replay(matrix: torch.Tensor) -> torch.Tensor:
        given.copy_(matrix)
        graph.replay()
        return result

    return replay


def orthogonalize(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps, taken on the small Gram matrix so that the tall one is seldom read."""
    if matrix.shape[0] < matrix.shape[1]:
        return orthogonalize(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    gram = matrix.T @ matrix
    # The Gram matrix's norm bounds the largest singular value more tightly, which saves a step.
    bound = gram.norm().clamp(min=1e-12)
    gram /= bound
    if matrix.dtype is torch.float32:
        return matrix @ (_steps(gram, _ITERATIONS) / bound.sqrt())
    # Rounding errors grow twelvefold with each step, so bfloat16 starts afresh halfway.
    matrix = matrix @ (_steps(gram, _ITERATIONS // 2) / bound.sqrt())
    return matrix @ _steps(matrix.T @ matrix, _ITERATIONS // 2)


def _steps(gram: torch.Tensor, count: int) -> torch.Tensor:
    product = factor = _polynomial(gram)
    for _ in range(count - 1):
        gram = factor @ gram @ factor
        factor = _polynomial(gram)
        product = product @ factor
    return product


def _polynomial(gram: torch.Tensor) -> torch.Tensor:
    constant, linear, square = _QUINTIC
    factor = torch.addmm(gram, gram, gram, beta=linear, alpha=square)
    factor.diagonal().add_(constant)
    return factor
