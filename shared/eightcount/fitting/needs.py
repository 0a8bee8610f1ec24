"""What a studio's fit needs before it is tried. Light to import, for those who only count."""

MIN_RATINGS = 20
MIN_DANCERS = 4
MIN_RATINGS_PER_CRITERION = 10
FIT_PREFIX = "fit-"


def without_fit(scorer_version: str) -> str:
    """A fit learns only from takes that the same standard scorer summarised."""
    return scorer_version.partition(f"+{FIT_PREFIX}")[0]
