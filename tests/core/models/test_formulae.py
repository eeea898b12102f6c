import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.models.forms import Formula
from core.models.tidy_formula import tidy
from core.tables.dataset import Variable
from core.tables.formula import evaluate
from tests.support import make_dataset, quick_final

X = np.random.default_rng(0).uniform(0.5, 2, (60, 2))
EXPRESSIONS = st.recursive(
    st.sampled_from(["x0", "x1", "(0.37 * x0)", "(-2.5 * x1)", "1.5", "(-0.2)"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/"), inner).map(lambda parts: f"({' '.join(parts)})"),
        st.tuples(st.sampled_from(["sqrt(abs({}))", "exp({})", "({} ** 2)"]), inner).map(lambda p: p[0].format(p[1])),
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_tidying_keeps_the_values(text):
    assert evaluate(tidy(text, X, 1e-4), X) == pytest.approx(evaluate(text, X), abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("1 + 2 * (0.5 + 3 * ((2 * x0) * (0.25 * x0)) / (4 * x1))", "2 + 0.75 * x0 ** 2 / x1"),
        ("3 * sqrt(abs(-4 * x0)) - (x1 + x1)", "6 * sqrt(abs(x0)) - 2 * x1"),
    ],
)
def test_constants_are_gathered(text, short):
    assert tidy(text, X, 1e-9) == short


def test_a_formula_has_a_value_at_its_pole():
    formula = Formula("log(x0) + x1", box=np.array([[1.0, 0], [2, 1]]))
    assert formula(np.array([[0.0, 0.5], [np.e, 3]])) == pytest.approx([0.5, 4])


def test_symbolic_regression_finds_a_law_and_writes_it_in_the_users_names():
    inputs = (Variable("mass [kg]", "mass", "kg"), Variable("feed rate", "feed rate"))
    final = quick_final(make_dataset(X, 3 * X[:, 0] / X[:, 1], inputs=inputs), "Formula (simple)")
    assert final.surrogate.predict(np.array([[4.0, 0.4]])) == pytest.approx(30, rel=0.01)
    assert "3 * mass / [feed rate]" in final.parameters["formula"]
