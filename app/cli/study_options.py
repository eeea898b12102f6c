"""The arguments that name a study and its models."""

import argparse
from pathlib import Path
from typing import get_args

from core.study.file import open_study
from core.study.modelling import Modelling
from core.study.study import WorkspaceName


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .grainfit file that has models")
    parser.add_argument(
        "--workspace",
        choices=get_args(WorkspaceName),
        help="whose models to use if both have some (default: surrogate)",
    )


def modelling_from(arguments: argparse.Namespace) -> Modelling:
    return open_study(arguments.study).modelling(arguments.workspace)
