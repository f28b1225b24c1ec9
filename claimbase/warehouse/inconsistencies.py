"""The view `inconsistencies`. A row accuses authors, so each test gives them the benefit of every doubt."""

from claimbase.warehouse.comparisons import COMPARISONS
from claimbase.warehouse.effects import RATIOS
from claimbase.warehouse.view_parts import TRACE, WRITTEN_NUMBER, View, computed, of_claim


def _step(number: str) -> str:
    """One unit of its last digit. Stored numbers have lost closing zeros, which only makes a test more lenient."""
    digits = f"len(rtrim(split_part(printf('%.9f', {number}), '.', 2), '0'))"
    return f"pow(10, -{digits})"


def _written_step(claim: str) -> str:
    return f"least({_step(f'{claim}.value')}, pow(10, -len(regexp_extract({claim}.raw_text, '^\\d*[.·](\\d+)', 1))))"


def _says(words: str, text: str = "c.sentence") -> str:
    return f"regexp_matches({text}, '(?i){words}')"


_EXACT = "c.is_primary AND c.bound = 'exact' AND c.value_high IS NULL"
_MODELLED = (
    "adjust|weighted|kaplan|cumulative|actuarial|estimated|standardi[sz]ed|imput|least.squares|\\bLSM?\\b|pooled"
)

_OVER_TIME = "\\d.(year|month)|survival|patency|recurrence"
"""Such rates mostly allow for those who dropped out, without saying so."""
_NO_SLIP = 40
"""So many points apart, the fraction is rather a name, as in "adenovirus 40/41 (17%)"."""
_SHARE = '100 * c."count" / c.total'
_COUNT_AND_PERCENT = f"""SELECT c.claim_id, 'count_and_percent' AS test, c.value AS stated,
        round({_SHARE}, 2) AS expected
    FROM claims c WHERE {_EXACT} AND c.total > 0 AND NOT {_says(f"{_MODELLED}|{_OVER_TIME}")}
        AND abs({_SHARE} - c.value) < {_NO_SLIP}
        AND least(abs({_SHARE} - c.value), abs(100 - {_SHARE} - c.value)) > {_step("c.value")} + 1e-9"""


def _end_step(end: str) -> str:
    """An end may have one digit fewer than the finest number beside it."""
    return f"least({_step(end)}, 10 * least({_step('c.ci_low')}, {_step('c.ci_high')}, {_written_step('c')}))"


_INTERVALS = f"""SELECT c.*, least(c.ci_low, c.ci_high) AS low, greatest(c.ci_low, c.ci_high) AS high,
        {_end_step("low")} / 2 AS low_slack, {_end_step("high")} / 2 AS high_slack,
        {_written_step("c")} / 2 + 1e-9 AS slack,
        c.value + slack >= low - low_slack AND c.value - slack <= high + high_slack AS is_inside,
        slack - c.value >= low - low_slack AND -c.value - slack <= high + high_slack AS is_mirrored
    FROM claims c WHERE {_EXACT} AND c.ci_low IS NOT NULL"""
_OUTSIDE = """SELECT claim_id, 'estimate_outside_interval', value, CASE WHEN value < low THEN low ELSE high END
    FROM intervals WHERE NOT is_inside AND NOT (is_mirrored AND role = 'change')
        AND NOT value / 100 BETWEEN low AND high AND NOT -value / 100 BETWEEN low AND high
        AND NOT value * 100 BETWEEN low AND high
        AND (statistic IS NOT NULL OR comparison IS NULL AND role = 'level')"""


def _implied_p(shift: str) -> str:
    """By Altman and Bland's formula (BMJ 2011;343:d2304), with both ends moved within their rounding."""
    low, high = (f"({end} + {shift} * {end}_slack)" for end in ("low", "high"))
    low, high = (
        f"CASE WHEN statistic IN {RATIOS} THEN ln(greatest({end}, 1e-9)) ELSE {end} END" for end in (low, high)
    )
    z = f"least(1.96 * abs({low} + {high}) / greatest({high} - {low}, 1e-12), 30)"
    return f"exp(-0.717 * {z} - 0.416 * pow({z}, 2))"


_OTHER_HYPOTHESIS = "inferior|equivalen|trend|interaction|heterogen|futil"
_MANY_TESTS = "bonferroni|holm\\b|\\bFDR|false discovery|multiple (test|compar)|multiplicity|(adjusted|corrected) p\\b"
_NAMES_RATIO = "regexp_matches(sentence, '[OHR]Rs?\\b|(?i:\\bratios?\\b|relative risk)')"
"""A ratio is tested against 1 and a difference against 0, so the model's word alone is not enough."""
_INTERVAL_AND_P = f"""SELECT claim_id, 'interval_and_p', p_value, printf('%.2g', {_implied_p("0")})::DOUBLE
    FROM (
        SELECT i.*, a.text, {_implied_p("-1")} AS one, {_implied_p("1")} AS other,
            CASE p_bound WHEN '=' THEN {_step("p_value")} / 2 ELSE 0 END AS p_slack
        FROM intervals i JOIN abstracts a USING (abstract_id)
        WHERE ci_level = 95 AND p_value IS NOT NULL AND is_inside AND low < high AND statistic <> 'correlation'
            AND CASE WHEN statistic IN {RATIOS} THEN low > 0 AND {_NAMES_RATIO}
                ELSE NOT (low > 0 AND 1 BETWEEN low AND high) END
            AND (role = 'level' OR kind <> 'multiplier') AND NOT {_says(_OTHER_HYPOTHESIS, "sentence")}
    )
    WHERE p_bound <> '>' AND p_value > 0 AND least(one, other) > 0.05 AND p_value <= 0.05
            AND p_value + p_slack < least(one, other) / 2.5 AND NOT {_says("inferior", "text")}
        OR p_bound <> '<' AND greatest(one, other) < 0.05 AND p_value - p_slack >= 0.05
            AND p_value - p_slack > 2.5 * greatest(one, other) AND NOT {_says(_MANY_TESTS, "text")}"""


def _fits(expected: str) -> str:
    """Whether the stated number is near what `expected` makes of the levels ONE and OTHER, whatever their rounding."""
    corners = ", ".join(
        "abs(" + expected.replace("ONE", f"(one {a} slack)").replace("OTHER", f"(other {b} slack)") + ")"
        for a, b in ("+-", "-+")
    )
    return f"coalesce(stated BETWEEN least({corners}) - step AND greatest({corners}) + step, true)"


_AS_SHARE = " OR ".join(
    _fits(f"100 * (ONE - OTHER) / nullif({whole}, 0)") for whole in ("OTHER", "ONE", "(100 - OTHER)", "(100 - ONE)")
)
_AS_DIFFERENCE = " OR ".join(_fits(f"{scale} * (ONE - OTHER)") for scale in (1, 100, 0.01))
_AS_FACTOR = " OR ".join(map(_fits, ("ONE / OTHER", "OTHER / ONE", "ONE / OTHER - 1")))
_SAYS_SO = f"""regexp_matches(
    c.sentence,
    '(?i)([(\\[][-+Δ↑↓]|, (an? |up |down )(\\w+ ){{0,3}}|difference\\W+(of |was )?)[-+]?'
    || {WRITTEN_NUMBER} || '[^0-9]'
    || '|[(]' || {WRITTEN_NUMBER} || '( ?[x×]|.fold)'
    || '|\\b' || {WRITTEN_NUMBER} || '[^0-9;]{{0,30}}(\\bfrom [0-9]|[(][0-9.]+%? (vs|versus|to)\\b)'
)"""
"""The wording must tie the change to the levels, since a wrong link by the model would look like a contradiction."""
_STATED_DIFFERENCE = f"""SELECT claim_id, 'stated_difference', stated, round(CASE
            WHEN kind = 'multiplier' THEN greatest(one / other, other / one)
            WHEN kind = 'percent' AND (basis = 'relative' OR level_kind <> 'percent') THEN 100 * abs(one / other - 1)
            ELSE abs(one - other) END, 4)
    FROM (
        SELECT c.claim_id, c.kind, c.basis, c.value AS stated, p.kind AS level_kind, p.value AS one,
            p.reference_value AS other, {_written_step("c")} + 1e-9 AS step,
            greatest({_written_step("l")}, {_written_step("r")}) / 2 AS slack, c.sentence, c.raw_text
        FROM claims c JOIN comparisons p USING (abstract_id, comparison) JOIN abstracts a USING (abstract_id)
            JOIN claims l ON l.claim_id = p.claim_id JOIN claims r ON r.claim_id = p.reference_claim_id
        WHERE {_EXACT} AND l.bound = 'exact' AND r.bound = 'exact' AND c.role = 'change' AND c.ci_low IS NULL
            AND c.uncertainty IS NULL AND l.uncertainty IS NULL AND p.ratio IS NOT NULL AND NOT {_says("median")}
            AND p.unit IS NOT DISTINCT FROM p.reference_unit AND coalesce(c.unit = p.unit, c.unit IS NULL)
            AND c.statistic IS DISTINCT FROM 'standardized_difference' AND NOT {_says(_MODELLED, "a.text")}
            AND (SELECT count(*) FROM claims o WHERE o.abstract_id = c.abstract_id AND o.comparison = c.comparison) = 3
    ) c
    WHERE CASE WHEN abs(one - other) > 2 * slack AND NOT CASE kind
        WHEN 'multiplier' THEN {_AS_FACTOR}
        ELSE {_AS_DIFFERENCE} OR kind = 'percent' AND ({_AS_SHARE})
    END THEN {_SAYS_SO} END"""
"""The pattern comes last, since it is compiled for each row."""

_TESTS = f"""WITH intervals AS ({_INTERVALS})
    {_COUNT_AND_PERCENT} UNION ALL {_OUTSIDE} UNION ALL {_INTERVAL_AND_P} UNION ALL {_STATED_DIFFERENCE}"""
INCONSISTENCIES = View(
    "inconsistencies",
    "One row per number that cannot be right together with others of its sentence. Our own misreading is one cause.",
    f"({_TESTS}) t JOIN claims c USING (claim_id) JOIN abstracts a USING (abstract_id)",
    [
        computed(
            "test",
            "VARCHAR",
            "What does not agree.",
            "t.test",
            *("count_and_percent", "estimate_outside_interval", "interval_and_p", "stated_difference"),
        ),
        computed("stated", "DOUBLE", "The percentage, estimate, p-value or difference in the text.", "t.stated"),
        computed("expected", "DOUBLE", "What the other numbers give; for an estimate, the nearer end.", "t.expected"),
        *of_claim("raw_text count total ci_low ci_high p_value p_bound"),
        *TRACE,
    ],
    preview=("test", "stated", "expected", "sentence"),
    builds_on=(COMPARISONS,),
    stored=(_TESTS,),
)
