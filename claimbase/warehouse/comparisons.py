"""The views `comparisons` and `improvements`."""

from claimbase.schema.tables import CLAIMS
from claimbase.warehouse.rankings import BETTER_SIDE
from claimbase.warehouse.view_parts import (
    FACTOR,
    LATER_PAPER,
    PAPER,
    RESOURCES,
    TRACE,
    WRITTEN_NUMBER,
    View,
    computed,
    of_claim,
    taken,
)

_REFERENCE = "CASE WHEN r.unit IS NOT DISTINCT FROM c.unit THEN r.value ELSE r.si_value * c.value / c.si_value END"
"""In the level's unit."""
_DIFFERENCE = f"CASE WHEN abs(c.value) < 1e-3 THEN c.value - {_REFERENCE} ELSE round(c.value - {_REFERENCE}, 9) END"

COMPARISONS = View(
    "comparisons",
    "One row per level that is held against a reference level in its sentence.",
    """claims c JOIN claims r ON r.abstract_id = c.abstract_id AND r.comparison = c.comparison
    JOIN abstracts a ON a.abstract_id = c.abstract_id
    WHERE c.is_primary AND c.stance = 'result' AND r.is_reference AND NOT c.is_reference
        AND c.role = 'level' AND r.role = 'level' AND c.statistic IS NULL AND r.statistic IS NULL
        AND c.value_high IS NULL AND r.value_high IS NULL AND c.kind = r.kind
        AND (r.unit IS NOT DISTINCT FROM c.unit OR r.si_unit = c.si_unit AND c.si_unit <> 'K' AND c.si_value <> 0)""",
    [
        *of_claim("subject value unit"),
        computed("reference_subject", "VARCHAR", "Whose the reference is.", "coalesce(r.subject, r.baseline)"),
        computed("reference_value", "DOUBLE", "The reference's value, as written.", "r.value"),
        computed("reference_unit", "VARCHAR", "The reference's unit, as written.", "r.unit"),
        computed("difference", "DOUBLE", "The value minus the reference's, in unit.", _DIFFERENCE),
        computed(
            "ratio",
            "DOUBLE",
            "The value divided by the reference's; null unless both are positive.",
            f"CASE WHEN c.value > 0 AND r.value > 0 THEN c.value / ({_REFERENCE}) END",
        ),
        computed(
            "favourable",
            "BOOLEAN",
            "Is the value better than the reference's? Null where they are equal or the better side is unknown.",
            # An attacker wants more successful attacks, and a defender fewer.
            f"""CASE WHEN c.value > {_REFERENCE} OR c.value < {_REFERENCE} AND NOT (c.family = 'quality'
                AND regexp_matches(coalesce(c.metric, ''), '(?i)attack|\\bASR|jailbreak|backdoor'))
            THEN (c.value > {_REFERENCE}) = ({BETTER_SIDE} = 'higher') END""",
        ),
        *of_claim("kind bound owner family metric metric_key benchmark benchmark_keys context_benchmark"),
        *of_claim("context_benchmark_keys method subject_key backbone backbone_key hardware condition"),
        *of_claim("p_value p_bound comparison"),
        computed("reference_subject_key", "VARCHAR", "The reference's subject_key.", "r.subject_key"),
        computed("reference_claim_id", "VARCHAR", "The reference's claim_id.", "r.claim_id"),
        *TRACE,
    ],
    preview=("title", "metric", "reference_subject", "reference_value", "subject", "value"),
)

_OWN = "c.is_primary AND c.stance = 'result' AND c.owner = 'own'"
_GAIN = f"{_OWN} AND c.role = 'change' AND c.favourable"
_SAME_CLAIM = (
    "c.abstract_id, c.family, c.metric, c.baseline, c.benchmark, c.subject, c.backbone, c.hardware, c.condition"
)
_NEIGHBOURS = f"(PARTITION BY {_SAME_CLAIM}, c.sentence ORDER BY c.raw_start)"
_STATED = f"""SELECT c.claim_id, 'stated' AS source, NULL AS reference_claim_id,
            {FACTOR[1]} AS own_factor,
            CASE WHEN c.basis = 'absolute' OR c.kind IN ('score', 'measure') THEN c.value END AS own_points,
            coalesce(
                (c.kind <> lag(c.kind) OVER near OR c.basis <> lag(c.basis) OVER near)
                    AND c.raw_start - lag(c.raw_end) OVER near < 25
                OR row_number() OVER (PARTITION BY {_SAME_CLAIM}, c.kind, c.value, c.bound ORDER BY c.raw_start) > 1,
                false
            ) AS is_restated
        FROM claims c WHERE {_GAIN} WINDOW near AS {_NEIGHBOURS}"""
_LEFT_OVER = (
    "(?i)(prun|remov|drop|discard|skip|sav|eliminat|reduc|cut|compress|evict|filter|mask|add|introduc|incur|increas)"
    "\\w* (\\w+ ){0,3}~?"
)
"""What is left over after "prunes 90% of the tokens" is not 90%."""
_SOURCES = f"""SELECT claim_id, source, reference_claim_id, own_factor AS factor, own_points AS points
    FROM ({_STATED}) WHERE NOT is_restated
    UNION ALL
    SELECT p.claim_id, 'pair', p.reference_claim_id,
        CASE WHEN p.family IN {RESOURCES} AND (p.kind <> 'percent' OR p.ratio < 1)
            THEN round(greatest(p.ratio, 1 / p.ratio), 6) END,
        abs(p.difference)
    FROM comparisons p WHERE p.owner = 'own' AND p.favourable AND NOT EXISTS (
        FROM claims c WHERE c.abstract_id = p.abstract_id AND c.comparison = p.comparison AND {_GAIN}
    )
    UNION ALL
    SELECT c.claim_id, 'relative_level', NULL, round(100 / coalesce(c.value_high, c.value), 6), NULL
    FROM claims c WHERE {_OWN} AND c.role = 'level' AND c.basis = 'relative' AND c.kind = 'percent'
        AND c.family IN {RESOURCES} AND c.value > 0 AND coalesce(c.value_high, c.value) < 100 AND c.comparison IS NULL
        AND c.bound <> 'at_least' AND {BETTER_SIDE} IS DISTINCT FROM 'higher'
        AND NOT regexp_matches(coalesce(c.metric, ''), '(?i)overhead|additional|extra')
        AND NOT regexp_matches(c.sentence, '{_LEFT_OVER}' || {WRITTEN_NUMBER} || ' ?%')"""
_ONLY_PAIR = """SELECT p.abstract_id, p.comparison, min(abs(p.difference)) AS difference
    FROM comparisons p GROUP BY ALL HAVING count(*) = 1"""
_AS_GAIN = {
    "baseline": "CASE WHEN r.subject <> c.subject THEN r.subject ELSE coalesce(r.baseline, c.baseline) END",
    "baseline_keys": """CASE WHEN r.subject <> c.subject THEN list_distinct([r.subject_key])
        WHEN r.baseline IS NOT NULL THEN r.baseline_keys ELSE c.baseline_keys END""",
}

IMPROVEMENTS = View(
    "improvements",
    "One row per gain that a paper claims for its own method, however it is worded.",
    f"""({_SOURCES}) s JOIN claims c USING (claim_id) JOIN abstracts a USING (abstract_id)
    LEFT JOIN claims r ON r.claim_id = s.reference_claim_id
    LEFT JOIN ({_ONLY_PAIR}) o ON o.abstract_id = c.abstract_id AND o.comparison = c.comparison""",
    [
        *((column, _AS_GAIN.get(column.name, expression)) for column, expression in taken("c", CLAIMS.columns)),
        *PAPER,
        *LATER_PAPER,
        computed(
            "source",
            "VARCHAR",
            'Stated ("3x faster"), a pair ("from 54.0 to 61.3") or a relative level ("with 25% of the memory").',
            "s.source",
            *("stated", "pair", "relative_level"),
        ),
        (FACTOR[0], "s.factor"),
        computed("points", "DOUBLE", "The absolute difference, where it is known.", "coalesce(s.points, o.difference)"),
        computed("reference_value", "DOUBLE", "For a pair, the value that was improved on.", "r.value"),
        computed("reference_claim_id", "VARCHAR", "For a pair, the claim that was improved on.", "r.claim_id"),
    ],
    preview=("subject", "source", "factor", "points", "metric", "baseline"),
    builds_on=(COMPARISONS,),
    stored=(_SOURCES, _ONLY_PAIR),
)
