"""The views `rankings` and `metrics`."""

from collections import defaultdict
from collections.abc import Mapping

from claimbase.extraction.names.aliases import packaged_metric_words
from claimbase.extraction.names.vocabulary import BETTER_SIDES, HARMLESS_WORDS, SCALES, USUAL_METRICS
from claimbase.warehouse.view_parts import TRACE, WRITTEN_NUMBER, View, computed, of_claim


def _looked_up(key: str, table: Mapping[str, str]) -> str:
    keys = defaultdict(list)
    for name, value in table.items():
        keys[value].append(name)
    return f"CASE {' '.join(f'WHEN {key} IN ({str(names)[1:-1]}) THEN {value!r}' for value, names in keys.items())} END"


BETTER_SIDE = f"""CASE
        WHEN regexp_matches(c.metric, '(?i)\\bgaps?\\b') OR c.family IN ('share', 'other') THEN NULL
        WHEN c.family = 'error' THEN 'lower'
        WHEN c.family = 'quality' AND c.si_unit IN ('m', 'rad') THEN NULL  -- an accuracy of 2 cm
        WHEN c.family = 'quality' THEN 'higher'
        WHEN c.si_unit IN ('s', 'bit') THEN 'lower'
        WHEN c.family = 'speed' AND regexp_matches(c.unit, '(?i)(/| per )s(ec|econd)?$|^[kMG]?Hz$|ps$') THEN 'higher'
        WHEN c.family = 'cost' AND c.metric IS NULL AND NOT contains(c.unit, '/') THEN 'lower'
        ELSE {_looked_up("c.metric_key", BETTER_SIDES)}
    END"""
"""Of the level `c`: higher, lower or null."""

_PLAIN_WORDS = "|".join(sorted(word for word in {*HARMLESS_WORDS, *packaged_metric_words()} if not word.isdigit()))
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_VARIANT = f"""array_to_string([
        coalesce(nullif(list_position({_COUNTS}, word), 0)::VARCHAR, word)
        FOR word IN regexp_extract_all(
            regexp_replace(lower(c.metric), '\\(.*\\)|(top.?|rank.?|@)1\\b', ' ', 'g'), '[a-z0-9]+'
        )
        IF NOT regexp_full_match(word, '({_PLAIN_WORDS})s?')
            AND NOT list_contains(regexp_extract_all(c.metric_key, '\\d+'), word)
    ], ' ')"""
"""The words and numbers that a metric adds to its key, as in "routing accuracy" and "5-shot accuracy"."""
_SAME_AS_USUAL = "accuracy|top-1-accuracy|pass@1|avg@\\d+|(success|pass|solve|resolve)-rate"
_UNNAMED = "'performance', 'score', 'result'"
_SIDE = "(32|64|128|256|512)"
_RESOLUTION = (
    f"(?i)\\b{_SIDE} ?(?:[×x*] ?\\d|\\^2|²|px|-? ?resolution)|(?:\\b(?:ImageNet(?:-1K)?|(?-i:IN))[- ]?|@ ?){_SIDE}\\b"
)
_RIGHT_AFTER = f"regexp_extract(c.sentence, {WRITTEN_NUMBER} || ' (?:at |on |for )?(?:ImageNet )?@?[0-9×x]+')"
_OF_IMAGES = "('fid', 'rfid', 'sfid', 'inception-score', 'psnr', 'ssim', 'lpips')"


def _resolution(text: str) -> str:
    """Null if the text names none, and ? if several."""
    mentions = f"array_to_string(regexp_extract_all({text}, '{_RESOLUTION}'), ' ')"
    sides = f"list_distinct(regexp_extract_all({mentions}, '{_SIDE}'))"
    return f"CASE coalesce(len({sides}), 0) WHEN 0 THEN NULL WHEN 1 THEN {sides}[1] ELSE '?' END"


_BENCHMARKS = "CASE WHEN c.benchmark IS NULL THEN c.context_benchmark_keys ELSE c.benchmark_keys END"
_LEVELS = f"""SELECT c.claim_id, c.kind, c.value, c.si_value, c.si_unit, c.unit, ({_BENCHMARKS})[1] AS benchmark_key,
            {_looked_up("benchmark_key", USUAL_METRICS)} AS usual,
            CASE
                WHEN c.family = 'quality' AND coalesce(c.metric_key, 'score') IN ({_UNNAMED}, benchmark_key)
                    THEN coalesce(usual, 'score')
                WHEN regexp_full_match(c.metric_key, '{_SAME_AS_USUAL}') THEN coalesce(usual, c.metric_key)
                ELSE c.metric_key
            END AS measured,
            {BETTER_SIDE} AS better,
            CASE WHEN measured <> 'score' THEN {_looked_up("measured", SCALES)} END AS known_scale,
            CASE WHEN {_looked_up("c.metric_key", SCALES)} IS NOT NULL THEN {_VARIANT} END AS variant,
            CASE WHEN measured IN {_OF_IMAGES} AND starts_with(benchmark_key, 'imagenet') THEN coalesce(
                {_resolution("c.condition")}, {_resolution("coalesce(c.benchmark, c.context_benchmark)")},
                {_resolution(_RIGHT_AFTER)}, {_resolution("c.sentence")}, {_resolution("a.text")}, ''
            ) END AS resolution
        FROM claims c JOIN abstracts a USING (abstract_id)
        WHERE c.is_primary AND c.stance = 'result' AND c.role = 'level' AND c.basis IS DISTINCT FROM 'relative'
            AND c.family IN ('quality', 'error') AND c.statistic IS NULL AND c.value_high IS NULL
            AND c.bound NOT IN ('at_least', 'at_most') AND len({_BENCHMARKS}) = 1 AND a.retracted IS NOT TRUE"""
_SCALED = f"""SELECT *, coalesce(known_scale, CASE
            WHEN contains(measured, '@') OR bool_or(kind = 'percent') OVER alike THEN 'percent'
            WHEN measured = 'score' AND max(value) OVER alike BETWEEN 20 AND 100 THEN 'percent'
        END) AS scale
    FROM ({_LEVELS}) WINDOW alike AS (PARTITION BY benchmark_key, measured)"""
"""Outside the vocabulary, the other papers on a board tell whether it is in percent."""
_SCORED = f"""SELECT claim_id, benchmark_key, measured, better,
        CASE
            WHEN kind = 'measure' THEN coalesce(si_value, value)
            WHEN scale = 'fraction' AND (kind = 'percent' OR value > 1) THEN round(value / 100, 10)
            WHEN kind = 'percent' OR scale IS DISTINCT FROM 'percent' THEN value
            WHEN value > 1 AND value <= 100 THEN value
            WHEN value BETWEEN 0 AND 1 AND better = 'higher' THEN round(100 * value, 8)
        END AS score,
        concat_ws(
            ' ', benchmark_key, measured,
            '(' || nullif(concat_ws(
                ', ', nullif(variant, ''),
                CASE resolution WHEN '' THEN 'resolution not stated' ELSE resolution || '×' || resolution END,
                CASE WHEN kind = 'measure' AND measured <> 'psnr' THEN coalesce(si_unit, unit) END,
                CASE WHEN kind = 'percent' AND scale NOT IN ('percent', 'fraction') THEN '%' END
            ), '') || ')'
        ) AS board
    FROM ({_SCALED})
    WHERE measured IS NOT NULL AND measured <> 'accuracy-loss' AND resolution IS DISTINCT FROM '?'
        AND better = coalesce({_looked_up("measured", BETTER_SIDES)}, better)"""

RANKINGS = View(
    "rankings",
    "One row per level that can fairly be sorted with others: one benchmark, metric and scale, and no retraction.",
    f"({_SCORED}) s JOIN claims c USING (claim_id) JOIN abstracts a USING (abstract_id) WHERE s.score IS NOT NULL",
    [
        computed("board", "VARCHAR", "The benchmark, the metric, and what else must be equal.", "s.board"),
        computed(
            "rank",
            "BIGINT",
            "The place on the board, from 1 for the best. Equal scores share one.",
            "rank() OVER (PARTITION BY s.board ORDER BY CASE s.better WHEN 'higher' THEN -s.score ELSE s.score END)",
        ),
        computed("score", "DOUBLE", "The value on the board's scale: 0.91, 91 and 91% are the same.", "s.score"),
        computed("better", "VARCHAR", "The board's better side.", "s.better", "higher", "lower"),
        computed("benchmark_key", "VARCHAR", "The key of the benchmark or context_benchmark.", "s.benchmark_key"),
        computed(
            "metric_key", "VARCHAR", "The metric's key; the benchmark's usual one if none is named.", "s.measured"
        ),
        *of_claim("subject subject_key owner method backbone backbone_key hardware condition"),
        *of_claim("raw_text value bound metric benchmark context_benchmark"),
        *TRACE,
    ],
    preview=("board", "rank", "score", "subject", "title"),
    stored=(_LEVELS,),
)

METRICS = View(
    "metrics",
    "One row per metric_key in the primary versions.",
    "claims c WHERE c.is_primary AND c.metric_key IS NOT NULL GROUP BY c.metric_key",
    [
        *of_claim("metric_key"),
        computed(
            "better",
            "VARCHAR",
            "The better side; null outside the packaged vocabulary.",
            _looked_up("c.metric_key", BETTER_SIDES),
            *dict.fromkeys(BETTER_SIDES.values()),
        ),
        computed(
            "scale",
            "VARCHAR",
            "From 0 to 100, from 0 to 1, as written, or an amount of a resource; null outside the vocabulary.",
            _looked_up("c.metric_key", SCALES),
            *dict.fromkeys(SCALES.values()),
        ),
        computed("n_claims", "BIGINT", "How many claims have it.", "count(c.claim_id)"),
        computed("n_papers", "BIGINT", "How many papers have it.", "count(DISTINCT c.paper_id)"),
    ],
)
