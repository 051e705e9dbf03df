from birnn.text.alphabet import UNKNOWN, Alphabet


def test_any_character_survives_the_round_trip():
    alphabet = Alphabet("a𐌰漢")
    assert alphabet.decode(alphabet.encode(["𐌰a漢", "a"])) == ["𐌰a漢", "a"]
    assert alphabet.ids("a?").tolist() == [3, UNKNOWN]


def test_a_missing_character_takes_its_nearest_form():
    assert Alphabet("aeéB2").nearest("AÉàb²ж") == "aéaB2ж"
