import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.campaigns.approvals import Approvals, NotApproved, what_runs
from core.campaigns.campaign import Campaign, Parameter, Result, SlurmOptions
from core.campaigns.commands import ranks_of, split_command
from core.campaigns.file import read_campaign, write_campaign
from core.errors import InputError
from core.study.codec import decode, encode
from tests.core.campaigns.support import X, opened, stand_in, starts

TYPED = """files = ["in.shear"]  # a comment
command = "lmp -in in.shear"
timeout = 600

[parameters]
stiffness = { low = 1e7, high = 6e7, log = true, unit = "N/µm" }
seed = { value = 7 }

[results]
"solid fraction" = { after = "solid fraction =" }
deviator = { file = "curves.csv", x = "axial strain", y = "deviator" }

[slurm]
time = 90
setup = "module load lammps"
"""
texts = st.text(st.characters(codec="utf-8"), max_size=12)
numbers = st.floats(-1e300, 1e300)
values = numbers | st.text(min_size=1, max_size=8).filter(str.isprintable)
parameters = st.one_of(
    st.builds(lambda a, unit: {"low": a, "high": 2 * a, "log": True, "unit": unit}, st.floats(1e-200, 1e200), texts),
    st.builds(dict, value=values),
    st.builds(dict, values=st.lists(values, min_size=1, max_size=3, unique=True).map(tuple)),
    st.builds(dict, replicates=st.integers(1, 9)),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("campaign") / "c.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_typed_campaign_is_read_however_notepad_saved_it(path, encoding):
    path.write_text(TYPED, encoding=encoding, newline="\r\n")
    campaign = read_campaign(path)
    assert campaign.factors == (Parameter(name="stiffness", low=1e7, high=6e7, log=True, unit="N/µm"),)
    assert (campaign.fixed, campaign.timeout, campaign.folder) == ({"seed": 7}, 600, str(path.parent))
    assert [result.is_curve for result in campaign.results] == [False, True]
    assert campaign.slurm == SlurmOptions(time="90", setup=("module load lammps",))


@given(parameters, texts, texts, st.booleans())
def test_a_campaign_survives_its_file_and_a_study(path, parameter, name, text, beside):
    campaign = Campaign(
        folder=str(path.parent if beside else path.parent.parent),
        command=r'"C:\Program Files\lmp.exe" -in in.x',
        files=(text,),
        parameters=(Parameter(name="p", **parameter),),
        results=(Result(name=f"r{name}", after=f"={text}"), Result(name="c", column="c_s[1]", reduce="mean", over=0.5)),
        slurm=SlurmOptions(setup=(text,), cores=2),
    )
    write_campaign(campaign, path)
    assert read_campaign(path) == campaign == decode(*encode(campaign), Campaign)


@given(
    st.integers(0, len(TYPED)), st.integers(0, 12), st.sampled_from(["", "[]", "true", "nan", "-1", "{}", '"', "\n"])
)
def test_a_damaged_file_is_read_or_refused(path, at, length, junk):
    path.write_text(TYPED[:at] + junk + TYPED[at + length :], encoding="utf-8")
    with contextlib.suppress(InputError):
        assert read_campaign(path).command


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("high = 6e7", "hihg = 6e7", "Did you mean 'high'"),
        ("high = 6e7", "high = 1e6", "less than its high"),
        ("high = 6e7", "high = inf", "finite"),
        ("low = 1e7", "low = 0", "logarithmic"),
        ("low = 1e7", 'low = "1e7"', "must be a number"),
        ("value = 7", "value = 7, low = 1, high = 2", "just one of"),
        ("value = 7", 'value = "a\\nshell rm x"', "line break"),
        ("seed = { value = 7 }", "seed = 7", "with braces"),
        ("seed = { value = 7 }", "timeout = 7", "top of the file"),
        ("seed =", "status =", "Two columns"),
        ("lmp -in", "lmp <", "not given to a shell"),
        ("lmp -in", "C:\\LAMMPS\\lmp -in", "single quotes"),
        ('"curves.csv"', '"../curves.csv"', "inside the run's folder"),
        (', y = "deviator"', "", "both x and y"),
        ("timeout = 600", "timeout = 0", "more than 0"),
        ("time = 90", 'partition = "a\\nb"', "one word"),
        ("time = 90", 'options = ["--array=1-9"]', "for itself"),
    ],
)
def test_a_mistake_is_named(path, old, new, message):
    path.write_text(TYPED.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_campaign(path)


def test_a_command_is_split_as_windows_users_type_it():
    words = split_command(r'mpiexec -localonly -n 4 "C:\Program Files\lmp.exe" -in sub\in.x -var s ' + "'a > b'")
    assert words[4:] == [r"C:\Program Files\lmp.exe", "-in", r"sub\in.x", "-var", "s", "a > b"]
    assert (ranks_of(words), ranks_of(["srun", "--ntasks=8", "lmp"]), ranks_of(["lmp", "-n", "3"])) == (4, 8, 1)


def test_nothing_runs_until_it_is_approved_on_this_computer(tmp_path):
    campaign, approvals = stand_in(tmp_path), Approvals(tmp_path / "data")
    with opened(campaign, 2) as session, pytest.raises(NotApproved):
        session.start(approvals)
    assert not starts(tmp_path)
    approvals.add(campaign)
    assert replace(campaign, parameters=(replace(X, high=2),), results=()) in Approvals(tmp_path / "data")
    assert what_runs(campaign)["Command"] == campaign.command
    for change in (
        {"command": "other"},
        {"folder": "/theirs"},
        {"files": ("x",)},
        {"slurm": SlurmOptions(setup=("x",))},
    ):
        assert replace(campaign, **change) not in approvals
