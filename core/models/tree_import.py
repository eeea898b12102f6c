"""Fitted trees of scikit-learn, LightGBM and XGBoost as `Trees`. They must have been fitted to float32 features."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Trees


class _Tree(NamedTuple):
    """Node 0 is the root. Rows at or below the threshold go left, and a leaf's `left` is negative."""

    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    value: Floats


def from_sklearn(trees: Sequence[Any], weight: float = 1.0, offset: float = 0.0) -> Trees:
    tables = [estimator.tree_ for estimator in trees]
    return _joined(
        [_Tree(t.children_left, t.children_right, t.feature, t.threshold, weight * t.value[:, 0, 0]) for t in tables],
        offset,
    )


def from_histogram_boosting(estimator: Any) -> Trees:
    # scikit-learn has no public view of these trees; a test holds this to its `predict`.
    tables = [predictor.nodes for (predictor,) in estimator._predictors]
    trees = [
        _Tree(
            np.where(t["is_leaf"], -1, t["left"].astype(int)),
            t["right"],
            t["feature_idx"],
            t["num_threshold"],
            t["value"],
        )
        for t in tables
    ]
    return _joined(trees, estimator._baseline_prediction.item())


def from_lightgbm(booster: Any) -> Trees:
    text = booster.model_to_string().partition("end of trees")[0]
    trees = []
    for block in text.split("\nTree=")[1:]:
        fields = dict(line.split("=") for line in block.splitlines() if "=" in line)
        left, right, feature = (
            np.array(fields[key].split(), int) for key in ("left_child", "right_child", "split_feature")
        )
        threshold, leaves = (np.array(fields[key].split(), float) for key in ("threshold", "leaf_value"))
        # Leaf k is written as child ~k. Here the leaves follow the splits.
        left, right = (np.where(child < 0, len(feature) + ~child, child) for child in (left, right))
        none = np.full(len(leaves), -1)
        splits = (np.concatenate([column, none]) for column in (left, right, feature, threshold))
        trees.append(_Tree(*splits, np.concatenate([threshold * 0, leaves])))  # type: ignore[call-arg]
    return _joined(trees, 0.0)


def from_xgboost(booster: Any, offset: float) -> Trees:
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        # One list holds splits' thresholds and leaves' values, and only rows strictly below a threshold go left.
        numbers = np.array(tree["split_conditions"], np.float32)
        left, right, feature = (np.array(tree[key]) for key in ("left_children", "right_children", "split_indices"))
        trees.append(_Tree(left, right, feature, np.nextafter(numbers, np.float32(-np.inf)), numbers))
    return _joined(trees, offset)


def _joined(trees: Sequence[_Tree], offset: float) -> Trees:
    sizes = np.array([len(tree.left) for tree in trees])
    starts = np.cumsum(sizes) - sizes
    left, right, feature, threshold, value = (np.concatenate(column) for column in zip(*trees, strict=True))
    splits = left >= 0
    shift = np.repeat(starts, sizes)[splits]
    children = np.column_stack([left[splits] + shift, right[splits] + shift])
    order = np.concatenate([starts, children.ravel()])
    first_child = np.zeros(len(left), int)
    first_child[splits] = len(trees) + 2 * np.arange(len(children))

    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    splits = splits[order]
    return Trees(
        roots=np.arange(len(trees), dtype=np.int32),
        feature=np.where(splits, feature[order], 0).astype(np.int32),
        threshold=np.where(splits, rounded[order], np.float32(np.inf)),
        left=np.where(splits, first_child[order], np.arange(len(order))).astype(np.int32),
        value=np.where(splits, 0, value[order]).astype(float),
        offset=float(offset),
    )
