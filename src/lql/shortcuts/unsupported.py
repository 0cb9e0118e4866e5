"""What callers ask for that lql cannot do, each with the nearest thing that it can."""

from lql.model.command import Unsupported

_VERBS = ("create", "update", "delete", "archive")


def _only_raw(what: str, *phrases: str) -> Unsupported:
    return Unsupported(",".join(phrases), f"There is no command for {what}. Linear's API has a way: lql raw --help")


def _changing(noun: str) -> list[str]:
    return [f"{noun} {verb}" for verb in _VERBS]


UNSUPPORTED = (
    Unsupported("clone,copy", "To copy issues, export them and apply the file with --as-new: lql apply --help"),
    Unsupported("duplicate", "To mark one as a duplicate: lql relate ID duplicate-of OTHER"),
    Unsupported("stop,pause", "Give back a claim with release, or set a state: lql update ID --state NAME"),
    Unsupported("checkout,develop", "To start it and move to its git branch: lql start ID --branch"),
    Unsupported("merge", "To close one as a duplicate: lql relate ID duplicate-of OTHER"),
    Unsupported("config update", "For this repository's team: lql init --team KEY. To see the settings: lql context"),
    Unsupported(
        "stats,workload,summary", "Totals are flags of list, such as --group-by assignee. See: lql list --help"
    ),
    Unsupported(
        "project restore,document restore,epic restore", "Undo the write that deleted it. To find that: lql log"
    ),
    Unsupported(
        "embeds,upload,file upload", "Upload a file with --attach on create or comment, or: lql attach ID FILE"
    ),
    _only_raw("changing cycles", *_changing("cycle")),
    _only_raw("the administration of teams", *_changing("team")),
    _only_raw("the administration of states", *_changing("state")),
    _only_raw("the administration of users", *_changing("user"), "invite"),
    _only_raw("changing templates", *_changing("template")),
    _only_raw("customers", "customer", "customers", "needs"),
    _only_raw("releases", "releases", "release list", "release create", "release view", "release update"),
    _only_raw("webhooks", "webhook", "webhooks"),
)
