from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from birnn.fill.workers import even_parts, in_order


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_parts_come_back_in_order_and_no_other_thread_loses_its_cores(two_threads):
    def work(part):
        return [(part, torch.get_num_threads())]

    assert list(in_order(work, range(9))) == [(part, 1) for part in range(9)]
    assert list(in_order(work, range(1))) == [(0, 2)]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 2


@pytest.mark.parametrize(
    ("count", "sizes"), [(0, []), (3, [3]), (11, [6, 5]), (20, [10, 10]), (32, [10, 10, 6, 6])]
)
def test_threads_get_parts_of_like_size(two_threads, count, sizes):
    parts = list(even_parts(range(count), lambda _: 1, range(4, 10)))
    assert list(map(len, parts)) == sizes
    assert [item for part in parts for item in part] == list(range(count))


def test_a_part_s_error_reaches_the_caller(two_threads):
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda part: [1 / part], [3, 2, 1, 0, 1]))
