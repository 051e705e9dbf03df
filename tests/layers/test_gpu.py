import itertools
import math

import pytest
import torch
from reference import CELLS, assert_matches, flat, one_by_one, random_state, twins

import birnn
from birnn.layers.design import STOCK_CELLS, Design
from birnn.layers.gpu.plan import divide

is_hopper = torch.cuda.is_available() and torch.cuda.get_device_capability()[0] == 9
needs_hopper = pytest.mark.skipif(not is_hopper, reason="a Hopper GPU")


def on_gpu(state):
    return tuple(part.cuda() for part in state) if isinstance(state, tuple) else state.cuda()


def test_programs_that_wait_for_each_other_all_fit_on_the_gpu():
    cases = itertools.product(STOCK_CELLS.values(), (1, 33, 129, 500, 1024, 3000), (1, 2))
    sliced = 0
    for (cell, hidden, directions), batch, room in itertools.product(
        cases, (1, 5, 70), (0, 20, 132)
    ):
        plan = divide(Design(cell, 3, hidden, True, 1, directions), 50, batch, room)
        if plan:
            assert room
            assert (plan.slices - 1) * plan.units < hidden <= plan.slices * plan.units
            assert 1 <= plan.groups <= batch
            assert plan.slices == 1 or plan.slices * plan.groups * directions <= room
            sliced += plan.slices > 1
    assert sliced > 50


@needs_hopper
@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(
    ("hidden", "batch", "options"),
    [
        (7, 3, {"num_layers": 2}),
        (64, 70, {"bias": False, "bidirectional": False}),
        (130, 3, {"num_layers": 2, "batch_first": True}),
        (256, 9, {}),
        (256, 30, {}),
    ],
    ids=str,
)
@torch.no_grad()
def test_the_kernel_agrees_with_float64(cell, hidden, batch, options, no_stock_operator):
    ours, theirs = twins(cell, hidden_size=hidden, **options)
    steps = 30 if hidden > 128 else 256
    x, state = torch.randn(steps, batch, 5), random_state(ours, batch)
    lengths = [steps, 0, *torch.randint(steps + 1, [batch - 2]).tolist()]
    cases = [(state, lengths), (None, None)]
    expected = [one_by_one(theirs.double(), x.double(), s, n or [steps] * batch) for s, n in cases]
    no_stock_operator()
    turned = (lambda t: t.transpose(0, 1)) if ours.batch_first else (lambda t: t)
    for (given, ends), truth in zip(cases, expected, strict=True):
        initial = None if given is None else on_gpu(given)
        output, *final = flat(ours.cuda()(turned(x).cuda(), initial, lengths=ends))
        assert_matches([part.cpu() for part in (turned(output), *final)], truth)


@needs_hopper
@torch.no_grad()
def test_a_nan_spreads_and_never_stalls_the_kernel():
    layer, x = birnn.GRU(4, 200).cuda(), torch.randn(20, 4).cuda()
    x.view(torch.int32)[5] = 0x7FC0DEAD
    output, _ = layer(x)
    assert output[:5].isfinite().all()
    assert output[5:].isnan().all()


@needs_hopper
def test_gradients_and_large_batches_are_left_to_cudnn():
    layer = birnn.LSTM(4, 256).cuda()
    small, large = (torch.randn(20, batch, 4).cuda() for batch in (1, 500))
    assert [birnn.explain(layer, x).entries[0].on_kernels for x in (small, large)] == [True, False]
    layer(small)[0].sum().backward()
    assert math.isfinite(layer.weight_hh_l0.grad.norm())


@needs_hopper
@torch.no_grad()
def test_the_kernel_can_be_replayed_from_a_graph():
    layer, x = birnn.LSTM(4, 256, bidirectional=True).cuda(), torch.randn(20, 2, 4).cuda()
    layer(x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        output, _ = layer(x)
    for _ in range(3):
        x.normal_()
        graph.replay()
        assert_matches(output, layer(x)[0])
