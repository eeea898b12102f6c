"""Whether a column's name or unit sounds like a setting or like a result.

The words are those of powder, process and materials work: English, German, French, Spanish and Portuguese, Italian,
Russian, and Chinese and Japanese, a line or two each. They have no accents. A word that ends in * may go on, and one
that also starts with * may be any part of a word.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from core.tables.names import words_of
from core.tables.units import canonical

_GOES_IN = """
    feed* raw ore inlet input initial set setpoint nominal ambient bond particle
    *aufgabe* roh* *eingang* *eintritt* soll* *zulauf*
    alimenta* entree consigne initial*
    entrada inicial consigna
    ingresso iniziale
    исходн* вход* сырь* питани* задан* руд*
    *给料* *给矿* *进料* *原料* *原矿* *入口* *初始* *设定* *設定*
"""
_RESULTS = """
    yield efficien* eff recover* purity impurit* hardness strength tensile friab* dissol* disintegr* uniformity
    repose aor flowability ffc hausner carr throughput conversion selectivity residu* defect* reject* scrap loss
    losses wear slump fineness blaine p80 oversize undersize segregation roughness shrinkage elongation consumption
    drop quality score rating rank
    *ausbeute* *wirkungsgrad* *ausbringen* *reinheit* *verunreinig* *harte *haerte *festigkeit* *bruchkraft* *abrieb*
    *zerfall* *freisetzung* *schuttwinkel* *boschungswinkel* *durchsatz* *ausschuss* *verlust* *verschleiss* *feinheit*
    *ruckstand* *verbrauch*
    rendement efficacite recupera* purete impurete* durete resistance desagregation talus perte* usure finesse
    rendim* eficien* pureza impureza* dureza resistencia disolu* desintegra* reposo repouso perdida* perda* desgaste
    resa purezza durezza resistenza disgregazione riposo perdit* scarto usura
    выход эффективност* извлечени* чистот* примес* твердост* прочност* истираемост* растворени* распадаемост* откос*
    производительност* потер* брак износ*
    *收率* *产率* *収率* *歩留* *效率* *効率* *纯度* *純度* *杂质* *不純物* *硬度* *强度* *強度* *脆碎* *摩損*
    *溶出* *崩解* *崩壊* *休止角* *安息角* *产量* *合格率* *损失* *損失* *磨损* *细度* *能耗*
"""
_COMES_OUT = """
    product outlet exit discharge final finished measured tablet* granule* pellet*
    *produkt* *austritt*
    produit sortie
    producto produto salida saida
    prodotto uscita
    продукт* готов*
    *产品* *成品* *製品* *出口* *出料*
"""
_SETTINGS = """
    speed rpm frequency amplitude dose dosage setting gap age fric* rollfric* restitution humidity inclination
    passes cycles additive*
    *drehzahl* *geschwindigkeit* *frequenz* *presskraft* *dosier* *reibung*
    vitesse frequence frottement
    velocidad* frecuencia frequencia dosis
    velocita frequenza attrito
    скорост* оборот* частот* амплитуд* трени*
    *转速* *速度* *回転数* *频率* *周波数* *振幅* *摩擦*
"""
_READINGS = """
    amp amps current temp temperature pressure
    *strom *temperatur* *druck
    courant pression
    corriente presion pressao
    corrente pressione
    ток температур* давлени*
    *电流* *電流* *温度* *压力* *圧力*
"""
"""As often measured as set."""
_FLOW_TEST = re.compile(r"^flow$|\bhall flow|\bflow (?:time|function)")
"""With a unit such as t/h, a flow is a setting."""
_PROPERTIES = re.compile(r"\byield (?:stress|strength|point)")
"""Of the material that goes in, whatever the words suggest."""
_SETTING_UNITS = {"rpm", "1/min", "min-1", "Hz", "t/h", "kg/h", "g/h", "l/min", "L/min", "m3/h"}
_READING_UNITS = {"°C", "bar"}

Sound = Literal["setting", "result", ""]


def sounds_like(name: str, unit: str) -> Sound:
    """'Ore hardness' goes in, 'outlet moisture' comes out, and 'outlet temperature' could be either."""
    # The capitals of AoR start no words.
    text = _plain(" ".join(words_of(re.sub(r"(?<![A-Za-z])[A-Z]o[A-Z](?![a-z])", lambda m: m[0].upper(), name))))
    if _PROPERTIES.search(text) or _pattern(_GOES_IN).search(text):
        return "setting"
    setting = bool(_pattern(_SETTINGS).search(text)) or canonical(unit) in _SETTING_UNITS
    if _pattern(_RESULTS).search(text) or (_FLOW_TEST.search(text) and unit[:1] in ("", "s")):
        return "result"
    if _pattern(_COMES_OUT).search(text):
        return "" if setting or canonical(unit) in _READING_UNITS or _pattern(_READINGS).search(text) else "result"
    return "setting" if setting else ""


def _plain(text: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))


@lru_cache
def _pattern(words: str) -> re.Pattern[str]:
    ends = (re.sub(r"^\\b\*|\*\\d\*\\b$", "", rf"\b{word}\d*\b") for word in _plain(words).split())
    return re.compile("|".join(ends))
