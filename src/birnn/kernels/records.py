"""What Python hands to a kernel. Addresses and strides count 32-bit words; address 0 is none."""

from ctypes import Structure, c_int64


def _integers(names: str) -> list[tuple[str, type]]:
    return [(name, c_int64) for name in names.split()]


class Sweep(Structure):
    """One layer's work in both directions, over sequences taken longest first.

    A row of the input or output is at `address + step_stride * position + place_stride * place`.
    `positions` and `places` give those two for each step and each sequence, which covers
    time-major, batch-first and packed tensors where they lie.
    """

    _fields_ = [
        *_integers("drawn"),  # without OpenMP, each entry into the kernel takes the next worker
        *_integers("workers worker_count crew_size refused"),
        *_integers("input_size hidden_size steps batch padded"),
        *_integers("exact_input"),  # W_xh is float32, though the precision is int8
        *_integers("row_starts"),  # int64 [steps + 1]: how many rows come before each step
        *_integers("positions places"),  # int64 [steps] and [batch]
        *_integers("thread_number count_threads pause"),  # C functions, in bytes
        *_integers("scratch tape"),  # the tape is [directions, rows, vectors, states + saved]
        ("input", c_int64 * 3),  # address, step stride, place stride
        ("output", c_int64 * 3),  # going back, its gradient
        # For each of the cell's states, [directions, batch, hidden]. Going back, the first are
        # the final states' gradient and the last are the initial states'.
        ("first_states", c_int64 * 2),
        ("last_states", c_int64 * 2),
        ("weights", c_int64 * 8),  # for each direction: W_xh, W_hh, b_xh, b_hh
        # The same, with a copy for each slice of the batch. Matrices' rows are whole vectors.
        ("d_weights", c_int64 * 8),
        ("d_inputs", c_int64 * 4),  # one address for each direction, and their two strides
        *_integers("barriers"),  # a zeroed counter for each crew, two cache lines apart
    ]


class Worker(Structure):
    """One thread's share of a sweep: a direction, some sequences, and some hidden units.

    Workers with the same direction and sequences are a crew, and meet after each step.
    """

    _fields_ = _integers(
        "direction slice slices chunk block crew crew_size member "
        # Offsets into Sweep.scratch; `plan` states their shapes.
        "input_panels hidden_panels input_bias hidden_bias states zeros encoded "
        "input_gates hidden_gates gate_panel operands previous operand_panels"
    )


# Places in `Sweep.weights`, within a direction's four.
INPUT, HIDDEN, BIAS = 0, 1, 2
