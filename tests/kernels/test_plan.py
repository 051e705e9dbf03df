from hypothesis import given
from hypothesis import strategies as st

from birnn.kernels.cells.lstm import LSTM
from birnn.kernels.plan import Shape, make_plan
from birnn.kernels.precisions import precision_for

FLOAT32 = precision_for("float32")
sizes = st.integers(1, 1024)


@given(sizes, sizes, st.integers(1, 2), st.integers(1, 300), sizes, st.integers(1, 64))
def test_every_share_is_given_once_and_a_crew_fits_its_team(
    input_size, hidden_size, directions, batch, steps, threads
):
    shape = Shape(input_size, hidden_size, directions, batch, batch * steps)
    plan = make_plan("forward", LSTM, FLOAT32, shape, threads, threads)
    shares = {(worker.direction, worker.slice, worker.member) for worker in plan.workers}
    assert len(shares) == len(plan.workers) == directions * plan.slices * plan.crew_size
    assert plan.slices <= batch
    assert plan.crew_size == 1 or len(plan.workers) <= plan.threads <= threads


def test_spare_threads_split_the_batch_or_else_the_hidden_units():
    wide = make_plan("forward", LSTM, FLOAT32, Shape(128, 128, 2, 128, 12_800), 16, 16)
    single = make_plan("forward", LSTM, FLOAT32, Shape(640, 256, 2, 1, 200), 16, 16)
    assert (wide.slices, wide.crew_size) == (8, 1)
    assert (single.slices, single.crew_size) == (1, 8)
