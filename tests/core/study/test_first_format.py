import json

import numpy as np
import pytest

from core.study.file import open_study
from core.study.forces import Forces
from core.study.optimising import Optimising
from tests.core.study.first_format import PREDICTIONS, STUDY, predictions


@pytest.fixture(scope="module")
def study():
    return open_study(STUDY)


def test_every_model_predicts_as_it_did_before_it_was_saved(study):
    before, now = json.loads(PREDICTIONS.read_text(encoding="utf-8")), predictions(study)
    tolerance = 1e-9 * study.modelling.dataset("packing").y.std()
    assert len(before) > 20
    for model, values in before.items():
        np.testing.assert_allclose(now[model], values, rtol=0, atol=tolerance, err_msg=model)


def test_every_result_is_still_current(study):
    assert study.modelling.compared
    assert study.modelling.evaluation("packing").explained
    assert Optimising(study.experiment).optimum
    assert Optimising(study.experiment).next_runs
    assert Forces(study.contacts).trial
    assert study.report.title == "Format 1"
