from hypothesis import given
from hypothesis import strategies as st

from birnn.kernels.cells.lstm import LSTM
from birnn.kernels.plan import divide, make_plan
from birnn.kernels.precisions import precision_for
from birnn.kernels.records import HIDDEN, PACK, UNPACKED
from birnn.kernels.shapes import Shape

FLOAT32 = precision_for("float32")
sizes = st.integers(1, 1024)


@given(sizes, sizes, st.integers(1, 2), st.integers(1, 300), sizes, st.integers(1, 64))
def test_every_share_is_given_once_and_a_crew_fits_its_team(
    input_size, hidden_size, directions, batch, steps, threads
):
    shape = Shape(LSTM, input_size, hidden_size, directions, batch, batch * steps)
    division = divide(FLOAT32, shape, threads, threads)
    workers = make_plan("forward", FLOAT32, shape, division).workers
    shares = {(worker.direction, worker.slice, worker.member) for worker in workers}
    assert len(shares) == len(workers) == directions * division.slices * division.crew_size
    assert division.slices <= batch
    assert division.crew_size == 1 or len(workers) <= division.threads <= threads


def test_spare_threads_split_the_batch_or_else_the_hidden_units():
    assert divide(FLOAT32, Shape(LSTM, 128, 128, 2, 128, 12_800), 16, 16) == (16, 8, 1)
    assert divide(FLOAT32, Shape(LSTM, 640, 256, 2, 1, 200), 16, 16) == (16, 1, 8)


def test_only_a_short_call_goes_without_packing():
    def route(steps):
        shape = Shape(LSTM, 256, 256, 1, 2, 2 * steps)
        plan = make_plan("forward", FLOAT32, shape, divide(FLOAT32, shape, 1, 1))
        return plan.workers[0].routes[HIDDEN]

    assert (route(1), route(100)) == (UNPACKED, PACK)
