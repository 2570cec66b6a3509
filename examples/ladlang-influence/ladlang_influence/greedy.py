"""A new algorithm for `cover`: take all primes, and drop those that add nothing, smallest first."""

from ladlang.plugin import Algorithm, Answer, Context, hookimpl
from ladlang.values import PatternSet


def greedy(context: Context, patterns: PatternSet, dont_care: PatternSet, avoid: PatternSet) -> Answer:
    primes = context.ask("compatible", patterns, maximal=True, dont_care=dont_care, avoid=avoid).patterns
    kept = primes.take((-primes.gaps).argsort(kind="stable"))
    for at in reversed(range(len(kept))):
        context.check()
        rest = kept.take([each for each in range(len(kept)) if each != at])
        if context.ask("equiv", patterns, rest, dont_care=dont_care).relation in ("equal", "subset"):
            kept = rest
    return Answer("heuristic", size=len(kept), bound=min(1, len(kept)), patterns=kept)


@hookimpl
def ladlang_algorithms() -> list[Algorithm]:
    return [Algorithm("greedy", "cover", greedy, "drop needless primes one at a time")]
