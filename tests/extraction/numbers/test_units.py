import subprocess
import sys

import pytest

from claimbase.extraction.numbers.base_units import in_base_units
from claimbase.extraction.numbers.candidates import find_candidates
from claimbase.text.normalize import normalize

MEASURES = {
    "90 ms": ("ms", 0.09, "s"),
    "0.2 s": ("s", 0.2, "s"),
    "2 hours": ("hours", 7200, "s"),
    "4 GB": ("GB", 3.2e10, "bit"),
    "10 Gbps": ("Gbps", 1e10, "bit / s"),
    "5 mm Hg": ("mm Hg", 666.612, "kg / m / s ** 2"),
    "12 mg/dL": ("mg/dL", 0.12, "kg / m ** 3"),
    "3 g per 100 mL": ("g per 100 mL", 30, "kg / m ** 3"),
    r"$1.5\,\mathrm{MeV}$": ("MeV", 2.40326e-13, "kg * m ** 2 / s ** 2"),
    "2 solar masses": ("solar masses", 3.97682e30, "kg"),
    r"$2 M_\odot$": ("M_⊙", 3.97682e30, "kg"),
    "150 mAh g − 1": ("mAh g - 1", 540000, "A * s / kg"),
    "40 kg ha(-1)": ("kg ha(-1)", 0.004, "kg / m ** 2"),
    "40 kg N ha-1": ("kg N ha-1", 0.004, "kg / m ** 2"),
    "2 W/m·K": ("W/m·K", 2, "kg * m / K / s ** 3"),
    "29.4 degrees C": ("degrees C", 302.55, "K"),
    "6 °C/min": ("°C/min", 0.1, "K / s"),
    "$30": ("$", None, None),
    "32 dB": ("dB", None, None),
    "90 GPU hours": ("GPU hours", None, None),
    "50 tokens/s": ("tokens/s", None, None),
    "5 mg/kg": ("mg/kg", None, None),
    "7 kt": ("kt", None, None),
    "3.1 per 1000 person-years": ("per 1000 person-years", None, None),
}


@pytest.mark.parametrize("written", MEASURES)
def test_a_measure_keeps_its_unit_and_gains_base_units(written):
    (candidate,) = find_candidates(normalize(f"The outcome was {written} in the end.").text)[:1]
    unit, value, name = MEASURES[written]
    assert candidate.quantity.unit.name == unit
    assert in_base_units(float(candidate.quantity.value), unit, is_change=False) == {
        "si_value": value and pytest.approx(value, rel=1e-5),
        "si_unit": name,
    }


def test_a_change_of_temperature_has_no_offset():
    assert in_base_units(2, "°C", is_change=True) == {"si_value": 2, "si_unit": "K"}


def test_pint_is_loaded_only_for_a_measure():
    program = "import claimbase, sys; assert claimbase.extract('It gains 5% for $3.') and 'pint' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
