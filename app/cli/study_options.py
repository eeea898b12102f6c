"""The arguments that name a study and one of its tables."""

import argparse
from collections.abc import Callable
from pathlib import Path

from core.study.experiment import Experiment
from core.study.file import open_study
from core.study.study import Study


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .grainfit file that has models")
    add_workspace_argument(parser)


def add_workspace_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="NAME", help="which of the study's tables (default: the one in view)")


def study_from(arguments: argparse.Namespace, suits: Callable[[Experiment], object] = lambda _: True) -> Study:
    """With the named table in view. Without a name, another stands in if only that one is fitted and `suits`."""
    study = open_study(arguments.study)
    if arguments.workspace:
        return study.viewing(arguments.workspace)
    fitted = {name: each for name, each in study.experiments.items() if each.modelling.has_results}
    suited = [name for name, each in fitted.items() if suits(each)]
    return study.viewing(suited[0]) if len(suited) == 1 else study
