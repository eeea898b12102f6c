from core.wording import is_among, joined, quoted


def test_lists():
    assert [joined("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert quoted("abcde", 3) == "'a', 'b' and 3 more"


def test_a_name_is_found_whatever_its_case_spaces_and_hyphens():
    assert is_among("box behnken", ["Sobol", "Box-Behnken"]) and not is_among("box", ["Box-Behnken"])
