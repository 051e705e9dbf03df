"""What Python hands to a kernel. Addresses and strides count 32-bit words; address 0 is none."""

from ctypes import Structure, c_int64


def _integers(names: str) -> list[tuple[str, type]]:
    return [(name, c_int64) for name in names.split()]


class Sequences(Structure):
    """Rows of floats, found at `address + step_stride * position + sequence_stride * place`.

    `Sweep.positions` and `Sweep.places` give those two for each step and each sequence, which
    covers time-major, batch-first and packed tensors where they lie.
    """

    _fields_ = _integers("address step_stride sequence_stride")


class States(Structure):
    """One [batch, hidden] matrix for each of a cell's states, `state_stride` apart."""

    _fields_ = _integers("address state_stride sequence_stride")


class Projection(Structure):
    """A weight matrix and its bias, in PyTorch's layout.

    The gradients have a copy for each slice of the batch, and rows of whole vectors.
    """

    _fields_ = _integers("weight bias d_weight d_bias")


class Sweep(Structure):
    """One direction of one layer, over sequences taken longest first."""

    _fields_ = [
        *_integers("input_size hidden_size steps batch reverse"),
        *_integers("row_starts"),  # int64 [steps + 1]: how many rows come before each step
        *_integers("positions places"),  # int64 [steps] and [batch]
        *_integers("tape"),  # [rows, hidden vectors, states + saved, LANES], for the derivative
        *_integers("scratch barriers pause"),  # see Worker and Team
        ("input", Sequences),
        ("output", Sequences),  # going back, its gradient
        ("d_input", Sequences),
        ("first_states", States),  # going back, the final states' gradient
        ("last_states", States),  # going back, the initial states' gradient
        ("of_input", Projection),
        ("of_hidden", Projection),
    ]


class Worker(Structure):
    """One thread's share of a sweep: some sequences, and some vectors of their hidden units.

    Workers with the same sequences are a crew, and meet after each step.
    """

    _fields_ = _integers(
        "direction slice slices chunk block crew crew_size member "
        # Offsets into Sweep.scratch; `plan` states their shapes.
        "input_panels hidden_panels input_bias hidden_bias states zeros encoded "
        "input_gates hidden_gates gate_panel operands previous operand_panels"
    )


class Team(Structure):
    """A call's list of workers, from which any number of threads draw."""

    _fields_ = _integers("drawn workers worker_count crew_size count_threads sweeps")
