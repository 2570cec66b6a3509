from ladlang.plugin import SEED, Algorithm, Field, Option, Query
from ladlang.plugin.types import COUNT, PATTERNS, SHARE, number
from ladlang.values.patterns import MAX_WIDTH
from ladlang_plugins.compare.declarations import PLUGIN


def _width(most: int = MAX_WIDTH) -> Option:
    return Option("width", number(1, most, whole=True), 15, "the number of positions")


GAP_SHARE = Option("gap_share", SHARE, 0.8, "the chance that a position is a gap")

QUERIES = [
    Query(
        "random_strings",
        "Distinct random strings",
        options=[
            _width(),
            Option("count", COUNT, 100, "the number of strings"),
            Option("p", SHARE, 0.5, "the chance that a position is 1"),
            SEED,
        ],
        returns=PATTERNS,
        example="random_strings with width = 15, count = 1000, p = 0.25",
    ),
    Query(
        "random_patterns",
        "Random patterns",
        options=[
            _width(),
            Option("count", COUNT, 100, "the number to draw; repeats are dropped"),
            GAP_SHARE,
            Option("gaps", COUNT, None, "exactly this many gaps in each, in place of `gap_share`"),
            SEED,
        ],
        returns=PATTERNS,
        example="random_patterns with width = 40, count = 10, gaps = 8",
    ),
    Query(
        "diagonal",
        "Every string but that of all ones, in one of two forms",
        options=[_width(5000), Option("form", number(1, 2, whole=True), 1, "1 has n patterns, and 2 has 2n - 1")],
        returns=PATTERNS,
        example="equiv (diagonal with width = 30), (diagonal with width = 30, form = 2)",
    ),
    Query(
        "densest_strings",
        "The strings with the most compatible patterns that so many strings can have",
        options=[Option("count", number(1, whole=True), 12, "the number of strings")],
        returns=PATTERNS,
        example="compatible (densest_strings with count = 16)",
    ),
    Query(
        "equivalent_pair",
        "Two random covers of one random span",
        options=[
            _width(24),
            Option("count", number(1, 1000, whole=True), 4, "the random patterns that make the span"),
            GAP_SHARE,
            SEED,
        ],
        fields=[Field("left", PATTERNS, "one cover"), Field("right", PATTERNS, "another")],
        check=f"{PLUGIN}.checks:check_pair",
        details="No pattern has fewer gaps than those that make the span. Products of pairs are larger pairs.",
        example="""
            let A = equivalent_pair with seed = 1
            let B = equivalent_pair with seed = 2
            equiv A.left * B.left, A.right * B.right
        """,
    ),
]

ALGORITHMS = [Algorithm("direct", each.name, f"{PLUGIN}.instances:{each.name}", rank=1) for each in QUERIES]
