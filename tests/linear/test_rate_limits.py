import pytest

from lql.linear.rate_limits import seconds_to_wait

NOW = 1_800_000_000


def quota(name, limit, remaining, reset_in):
    values = {"limit": limit, "remaining": remaining, "reset": (NOW + reset_in) * 1000}
    return {f"x-ratelimit-{name}-{key}": str(value) for key, value in values.items()}


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        (quota("requests", 2500, 0, 3600), 2),
        (quota("requests", 2500, 0, 3570) | quota("complexity", 3_000_000, 2_000_000, 3570), 2),
        (quota("requests", 2500, 9, 3600) | quota("complexity", 3_000_000, 100, 3600) | {"x-complexity": "4100"}, 5),
        (quota("requests", 2500, 0, 900), 900),
        (quota("requests", 2500, 9, 3600) | quota("endpoint-requests", 30, 0, 40), 40),
        (quota("requests", 2500, 0, 3600) | {"retry-after": "30"}, 30),
        (quota("requests", 2500, 0, -5), 1),
        ({"retry-after": "²", "x-ratelimit-requests-reset": "soon"}, 60),
    ],
)
def test_the_wait(headers, seconds):
    assert seconds_to_wait(headers, NOW) == seconds
