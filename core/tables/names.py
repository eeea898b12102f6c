"""What a column's name hints at. The words are those of lab tables in general."""

import re
from collections import Counter
from collections.abc import Sequence

_LABELS = {"id", "idx", "hash", "uuid", "seed", "code", "job", "序号", "编号", "番号"}
_RUNS = {"run", "trial", "case", "test", "exp", "experiment", "sim", "simulation"}
_RUNS |= {"versuch", "essai", "ensayo", "ensaio", "опыт", "试验号"}
_COUNTED = _RUNS | {"row", "obs", "point", "serial"}
_REPLICATES = {"rep", "repl", "replicate", "repeat", "repetition", "replication", "wiederholung", "wdh", "répétition"}
_REPLICATES |= {"repetición", "réplica", "repetição", "ripetizione", "повтор", "повторность", "重复", "繰り返し"}
_COUNTED |= _REPLICATES | {"block", "index", "order", "std", "standard", "random", "design", "data"}
_BOOKKEEPING = {"#", "no", "nr", "№", "number", "nummer"}
_SETS = {"split", "fold", "subset", "traintest", "dataset"}
_POINT_KINDS = {"centerpt", "centrept", "pttype", "pointtype", "spacetype", "buildtype", "runtype"}
"""As Minitab and Design-Expert call them."""
_BLOCKS = {"block", "blocks", "blk", "bloc", "bloque", "bloco", "blocco", "блок", "区组", "whole plot", "whole plots"}
_BLOCKS |= {"wholeplot", "day", "week", "tag", "woche", "jour", "día", "dia", "giorno", "день"}
_BLOCKS |= {"session", "round", "series", "wholeplots", "main plot", "main plots", "mainplot", "plot", "wp"}
_NUISANCES = {"operator", "shift", "technician", "analyst", "bediener", "schicht", "opérateur", "operador", "оператор"}
ENDED_WELL: tuple[str, ...] = (
    "converged",
    "success",
    "successful",
    "succeeded",
    "ok",
    "valid",
    "konvergiert",
    "erfolgreich",
)
ENDED_WELL += ("completed", "finished")
ENDED_BADLY = ("failed", "failure", "crashed", "aborted", "jam", "jammed", "diverged", "blocked", "clogged", "timeout")
"""A yes or no under one of these says whether the run failed. The other endings only keep a column from the inputs."""
_ENDINGS = {*ENDED_WELL, *ENDED_BADLY, "status", "passed", "fail", "gültig", "收敛", "成功"}
_MATERIAL = {"lot", "batch", "sample", "specimen", "chargennummer", "échantillon", "lote", "muestra"}
_MATERIAL |= {"amostra", "lotto", "campione", "партия", "образец", "批号", "批次", "ロット"}
_SUPPLIES = {"charge", "bag", "bigbag", "sack", "drum", "barrel", "pallet", "container", "delivery", "shipment"}
_SUPPLIES |= {"campaign", "gebinde", "fass", "lieferung", "sac", "saco", "sacco", "мешок"}
_NUMBERING = {"no", "nr", "num", "number", "name", "n"}
_SCATTER = {"std", "sd", "stdev", "stddev", "sem", "se", "var", "variance", "err", "error", "ci", "uncertainty"}
_STATISTICS = _SCATTER | {"rsd", "cv", "min", "max", "mean", "av", "avg", "average", "median"}
_RESPONSES = {"response", "target", "output", "result", "outcome"}
_DATES = {"date", "datum", "datetime", "timestamp"}
_CLOCKS = _DATES | {"timestep", "step", "elapsed", "epoch"}
_MOMENTS = _DATES | {"start", "end", "begin", "stop", "finish", "clock", "stamp", "day", "at", "local", "utc", "system"}
_MOMENTS |= {"sample", "sampling", "measurement", "log", "shift", "uhrzeit", "startzeit", "endzeit", "heure", "hora"}
_TIME = re.compile(r".*(?:time|zeit|时间|時間)|temps|tiempo|tempo|время")
_LASTING = re.compile(r".*(?:dauer|时长)|duration|elapsed|period|durée|duración|duração|durata|длительность")


def words_of(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", re.sub(r" #\d+$", "", spaced).casefold())


def _nouns(name: str) -> list[str]:
    """Without the 'no' of 'Run no.'."""
    words = words_of(name)
    while words and (words[-1] in _NUMBERING or (words[-1] == "id" and len(words) > 1)):
        words.pop()
    return [] if {"per", "of"} & set(words) else words


def names_identifier(name: str) -> bool:
    """As 'run order' does, and 'Carr index' does not."""
    if name.strip(".").casefold() in _BOOKKEEPING or _LABELS & set(words_of(name)[-1:]):
        return True
    return names_material(name) or set() < set(_nouns(name)) <= _COUNTED | _MATERIAL


def names_bookkeeping(name: str) -> bool:
    """The kind of point in a design, or the set that a row was put in, whatever the cells hold."""
    return "".join(words_of(name)) in _POINT_KINDS | _SETS


def names_block(name: str) -> bool:
    return " ".join(word for word in _nouns(name) if word not in _RUNS) in _BLOCKS


def names_replicate(name: str) -> bool:
    nouns = [word for word in _nouns(name) if word not in _RUNS]
    return len(nouns) == 1 and nouns[0] in _REPLICATES


def names_supply(name: str) -> bool:
    """What the material came in, as 'bag no.' says. A 'ball charge' is a setting, and a bare 'charge' may be."""
    nouns = [word for word in _nouns(name) if word not in ("big", "raw", "material", "powder", "feed")]
    return len(nouns) == 1 and nouns[0] in _SUPPLIES


def names_nuisance(name: str) -> bool:
    """A lot or an operator, which is usually a block, but may be what a trial compares."""
    return names_material(name) or bool(_NUISANCES & set(_nouns(name)[-1:]))


def names_ending(name: str) -> bool:
    """How a run ended, as 'converged' or 'run status' does, and 'valve status' does not."""
    return set() < set(words_of(name)) - _RUNS - {"is"} <= _ENDINGS


def names_material(name: str) -> bool:
    """A lot or sample, whose rows are more alike than others."""
    return bool(_MATERIAL & set(_nouns(name)[-1:]))


def names_run(name: str) -> bool:
    """A run, which may have several rows, as when it was sampled at several times."""
    return len(_nouns(name)) == 1 and _nouns(name)[0] in _RUNS


def names_scatter(name: str) -> bool:
    words = words_of(name)
    return len(words) > 1 and bool({words[0], words[-1]} & _SCATTER) and not words[-1].isdecimal()


def names_statistic(name: str) -> bool:
    return bool(_STATISTICS & set(words_of(name)))


def quantity_of(name: str) -> frozenset[str]:
    """What 'hardness min' and 'mean hardness' have in common."""
    return frozenset(words_of(name)) - _STATISTICS


def find_statistics(names: Sequence[str]) -> tuple[set[str], set[str]]:
    """The names of scatters and of a minimum beside a maximum, and the names of the quantities that have a scatter."""
    occurrences = Counter(map(quantity_of, names))
    scatters = set(filter(names_scatter, names))
    paired = {name for name in names if names_statistic(name) and occurrences[quantity_of(name)] > 1}
    scattered = set(map(quantity_of, scatters))
    return scatters | paired, {name for name in names if quantity_of(name) in scattered}


def names_response(name: str, coordinates: bool) -> bool:
    """`coordinates` says that the table has x and y as positions."""
    word = " ".join(words_of(re.sub(r"(_fn_)?\d+$", "", name)))
    return word in _RESPONSES or (word == "y" and not coordinates)


def names_input(name: str) -> bool:
    """As x1 is, in a table that has a y."""
    return bool(re.fullmatch(r"[xX]_?\d+", name))


def names_date(name: str) -> bool:
    return bool(set(words_of(name)[-1:]) & _DATES)


def names_moment(name: str) -> bool:
    """When something happened, as 'start time' and a bare 'time' say."""
    words = words_of(name)
    return bool(_MOMENTS & set(words)) or words in (["time"], ["zeit"], ["时间"], ["時間"], ["время"])


def names_duration(name: str) -> bool:
    """How long something took, as 'mixing time' says."""
    words = words_of(name)
    return any(map(_LASTING.fullmatch, words)) or (any(map(_TIME.fullmatch, words)) and not names_moment(name))


def names_clock(name: str) -> bool:
    return bool(words_of(name)) and set(words_of(name)) <= _CLOCKS | {"time", "t", "stamp", "start", "end", "uhrzeit"}
