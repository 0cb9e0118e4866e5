"""`lql upgrade`: the newest release, from the source that this copy was installed from."""

from lql import __version__
from lql.model.command import Command, Risk
from lql.model.options import Options, switch
from lql.model.results import Result, Row
from lql.runtime.session import Session

CHECK = switch("check", "only say whether there is a newer release", aliases="dry-run")


def _upgrade(session: Session, options: Options) -> Result:
    from lql.tool.upgrade import check, tags, upgrading, versions

    programs, source = session.host.programs, upgrading.require_source()
    release = check.ask(source, session.settings.state_path, programs)
    data: Row = {
        "upgraded": False,
        "version": __version__,
        "newest": release and release.version,
        "source": tags.without_login(release.repository if release else source.url),
    }
    if release is None or CHECK in options or not versions.is_newer(release.version, __version__):
        return Result(data)
    session.console.note(f"installing {release.tag} from {data['source']}")
    installer = upgrading.install(release, source, programs)
    data |= {"upgraded": True, "version": release.version, "previous": __version__, "installer": installer}
    return Result(data | {"skills": upgrading.refresh_skills(programs)})


COMMANDS = (
    Command(
        "upgrade",
        "Install the newest release from the git source of this copy, then refresh the installed skills.",
        _upgrade,
        ("lql upgrade", "lql upgrade --check"),
        (CHECK,),
        risk=Risk.WRITE,
        local=True,
    ),
)
