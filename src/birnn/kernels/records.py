"""What Python hands to a kernel. Addresses and strides count 32-bit words; address 0 is none."""

from ctypes import Structure, c_int64

MOST_STATES = 4

# The sides of a layer: the products by W_xh, by W_hh, and by an LSTM's projection W_hr.
INPUT, HIDDEN, PROJECTION = SIDES = range(3)

# A worker's buffers, which `buffers` describes. Add a side to any of the first four.
PANELS, BIASES, OPERANDS, PRODUCTS = range(0, 12, len(SIDES))
STATES, OUTPUT_STATE, UNPROJECTED, ENCODED, ZEROS, GATE_PANEL, OPERAND_PANELS, _BUFFERS = range(
    12, 20
)

# How a weight matrix reaches the tile.
PACK = 0  # the call packs it at its first use
PACKED = 1  # it comes packed
UNPACKED = 2  # the call is too short to repay packing


def _integers(names: str, count: int = 0) -> list[tuple[str, type]]:
    return [(name, c_int64 * count if count else c_int64) for name in names.split()]


class Sweep(Structure):
    """One layer's work in both directions, over sequences taken longest first.

    A row of the input or output is at `address + step_stride * position + place_stride * place`.
    That covers time-major, batch-first and packed tensors where they lie.

    It heads the call's scratch memory. A zeroed counter for each crew follows, then the buffers.
    """

    _fields_ = [
        # These change from call to call. The addresses of tensors are PyTorch's own, in bytes.
        *_integers("weights"),  # an int64 array of addresses, in torch.nn's order
        *_integers("tables"),  # of a ragged batch: int64 row starts [steps + 1] and places [batch]
        *_integers("tape"),
        # The input and any first states, then the output and the last states. A state is [layers *
        # directions, batch, size]. Going back, all but the input stand for gradients, and the
        # first states are the final ones.
        *_integers("tensors", 2 + 2 * MOST_STATES),
        # These are the same for calls of one shape.
        *_integers("steps batch output_at last_states_at"),  # the last two are places in `tensors`
        *_integers("input_strides output_strides", 2),
        # These are for going back.
        *_integers("d_weights"),  # as `weights`, with a copy for each slice of the batch
        *_integers("d_input_strides d_inputs", 2),  # an address for each direction
        # These follow from the layer's sizes.
        *_integers("threads workers worker_count crew_size"),
        *_integers("thread_number count_threads pause"),  # C functions, in bytes
        *_integers("first_direction"),  # how many directions the earlier layers have
        *_integers("packed"),
        *_integers("exact_input"),  # W_xh is float32, though the precision is int8
        *_integers("heights columns", len(SIDES)),  # of one gate's part of each matrix
        # A direction has so many weights. Each matrix, then each bias, is at this place or at -1.
        *_integers("weight_count"),
        *_integers("weight_places", 2 * len(SIDES)),
        *_integers("gradient_strides", len(SIDES)),
        *_integers("tape_stride"),  # the tape has a row for each direction and row of input
        *_integers("taped_operands", len(SIDES)),  # where in it a layer that projects keeps them
        # The kernel writes these.
        *_integers("drawn"),  # without OpenMP, each entry into the kernel takes the next number
        *_integers("refused"),
    ]


class Worker(Structure):
    """One thread's share of a sweep: a direction, some sequences, and some hidden units.

    Workers with the same direction and sequences are a crew, and meet after each step.
    """

    _fields_ = [
        *_integers("direction slice slices chunk block crew_size member counter"),
        *_integers("routes", len(SIDES)),
        *_integers("offsets strides", _BUFFERS),  # offsets, like the counter's, are from the Sweep
    ]
