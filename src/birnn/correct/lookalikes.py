"""Shapes that scanners mix up. They start the learning, and are all that a lone line has."""

from itertools import permutations

# Any of a group may be read for any other.
_GROUPS = """
c e o | a o e s | n u | b h | h k | n h | a n | a u | f ſ s | f t l | t r i | l i t | l I 1 ! | i j
I J | v y | g q | r v | O 0 o | O Q D | C G O | B E R | E F | F P | H N | N R | S 8 5 | B 8 | Z 2
. , | : ; | ä a | ö o | ü u | é è ê e | à â a | c C | s S | o O | u U | v V | w W | z Z | i I | k K
m rn in ni iu | h li ii | u ii | n ii ri | d cl | w vv iv | b li | U ll li | H II | k lc | fi h
α ο σ | ο θ | ν υ | γ ν | ζ ξ | Α Λ Δ | Ο Θ | Η Π Ν | и н п | ш щ | ь ъ | з э | е с о | л п | ц и
"""
_SPECKS = ".,'-"


def _pairs() -> frozenset[tuple[str, str]]:
    groups = (group.split() for group in _GROUPS.replace("\n", "|").split("|"))
    pairs = {pair for group in groups for pair in permutations(group, 2) if min(map(len, pair)) < 2}
    return frozenset(pairs | {(speck, "") for speck in _SPECKS} | {(" ", "")})


LOOKALIKES = _pairs()  # as (printed, read)
SPECKS = _SPECKS + " "  # what is read where nothing was printed
