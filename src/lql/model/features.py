"""The parts of Linear that a workspace may lack. No query asks for one unless the caller did."""

from typing import NamedTuple


class Feature(NamedTuple):
    """`switch` is the organization's field that says whether it is on, and `keys` are the API's words for its parts."""

    name: str
    switch: str
    keys: str


CUSTOMERS = Feature(
    "customers", "customersEnabled", "customer customers customerCount customerNeed customerNeeds needs"
)
RELEASES = Feature("releases", "releasesEnabled", "release releases releasePipelines releaseStages")
FEATURES = (CUSTOMERS, RELEASES)
