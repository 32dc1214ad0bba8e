"""Comparing samples."""


def assert_same_distribution(counts, expected):
    """Both have the same number of shots. Each outcome's two counts must be within five standard deviations."""
    assert sum(counts.values()) == sum(expected.values())
    for key in {*counts, *expected}:
        ours, theirs = counts.get(key, 0), expected.get(key, 0)
        assert abs(ours - theirs) <= 5 * (ours + theirs) ** 0.5, (key, counts, expected)
