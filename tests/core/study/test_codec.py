import math
from dataclasses import dataclass, field, make_dataclass, replace
from typing import Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from core.arrays import Floats
from core.models.forms import Blend, Formula, Linear, Warped
from core.study.codec import decode, encode, fingerprint


@dataclass(frozen=True, eq=False)
class Box:
    number: float = 0.0
    text: str = ""
    kind: Literal["a", "b"] = "a"
    pair: tuple[int, bool] = (0, False)
    mixed: dict[str, int | float | str | tuple[float, ...] | None] = field(default_factory=dict)
    array: np.ndarray | None = None
    either: Floats | float = 0.0


def reopened(value):
    return decode(*encode(value), type(value))


@given(
    st.floats(),
    st.text(),
    st.dictionaries(
        st.sampled_from(["$array", "$type"]) | st.text(),
        st.none() | st.integers() | st.floats(allow_nan=False) | st.text() | st.tuples(st.floats(allow_nan=False)),
    ),
    arrays.arrays(st.sampled_from(["f4", "f8", "i2", "i8", "?", "U3"]), arrays.array_shapes(min_dims=0, min_side=0)),
)
def test_a_value_comes_back_as_it_was_with_the_same_fingerprint(number, text, mixed, array):
    box = Box(number, text, "b", (3, True), mixed, array)
    back = reopened(box)
    assert back.number == number or (math.isnan(number) and math.isnan(back.number))
    assert (back.text, back.kind, back.pair, back.mixed) == (text, "b", (3, True), mixed)
    assert [type(value) for value in back.mixed.values()] == [type(value) for value in mixed.values()]
    np.testing.assert_array_equal(back.array, array, strict=True)
    assert fingerprint(back) == fingerprint(box)


def test_nested_forms_keep_their_classes_and_predictions():
    ones = np.ones(1)
    line = Linear(np.array([[0]]), np.array([2.0]), 1.0)
    blend = Blend(
        (Warped(Blend((line, Formula("x0*x0")), np.ones(2)), ones, ones, ones, 0.0, 1.0, 0.5), line), np.ones(2)
    )
    x = np.linspace(1, 2, 5)[:, None]
    back = reopened(blend)
    assert isinstance(back.members[0].inner.members[1], Formula)
    np.testing.assert_array_equal(back(x), blend(x))


def test_equal_arrays_are_stored_once():
    numbers = np.arange(5.0)
    assert len(encode((Box(array=numbers, either=numbers), Box(array=numbers.copy())))[1]) == 1


def test_a_fingerprint_ignores_how_a_value_is_held():
    grid = np.arange(6.0).reshape(2, 3)
    assert fingerprint(1, {"a": 1, "b": 2}, grid) == fingerprint(
        np.float64(1), {"b": 2, "a": 1}, np.asfortranarray(grid)
    )


def test_a_fingerprint_tells_values_apart():
    box, zeros = Box(), np.zeros(4)
    values = [box, replace(box, number=1e-300), "1", 1, True, None, (1,), zeros, zeros.reshape(2, 2), zeros.astype(int)]
    assert len(set(map(fingerprint, values))) == len(values)


def test_a_new_object_at_a_dead_one_s_address_gets_its_own_fingerprint():
    assert len({fingerprint(Box(number)) for number in range(100)}) == 100


@pytest.mark.parametrize("content", ['{"number":"1"}', '{"kind":"c"}', '{"pair":[1]}', '{"array":{"$array":"gone"}}'])
def test_content_of_the_wrong_type_is_refused(content):
    with pytest.raises(Exception, match=r"expected|literal|values"):
        decode(content, {}, Box)


def test_arrays_of_objects_are_refused():
    with pytest.raises(TypeError):
        encode(Box(array=np.array([print])))


def test_a_field_that_is_not_compared_is_stored_but_not_fingerprinted():
    before = make_dataclass("Box", [("number", float)], frozen=True)
    after = make_dataclass("Box", [("number", float), ("aside", int, field(default=0, compare=False))], frozen=True)
    assert fingerprint(after(1.5, 7)) == fingerprint(before(1.5)) != fingerprint(after(2.5, 7))
    assert reopened(after(1.5, 7)).aside == 7
