import pytest

from lql.errors import LqlError
from lql.tool.upgrade.installers import Environment, owner, requirement
from lql.tool.upgrade.tags import Release


@pytest.mark.parametrize(
    ("folder", "marker", "installer", "command"),
    [
        ("venv", "pyvenv.cfg", "pip", "python -P -m pip install"),
        ("venv", "pyvenv.cfg", "uv", "uv pip install --python python"),
        ("lql-py", "uv-receipt.toml", "uv", "uv tool install"),
        ("lql-py", "pipx_metadata.json", "pip", "pipx install --force"),
        ("lql-py", "pipx_metadata.json", "uv", "pipx install --force"),
        ("another-tool", "uv-receipt.toml", "uv", "uv pip install --python python"),
    ],
)
def test_the_installer_that_owns_the_copy_is_used(tmp_path, folder, marker, installer, command):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / marker).touch()
    assert " ".join(owner(Environment(tmp_path / folder, "python", installer)).command) == command


def test_a_copy_in_the_users_site_stays_there(tmp_path):
    assert owner(Environment(tmp_path, "python", "pip", per_user=True)).command[-1] == "--user"


@pytest.mark.parametrize(("folder", "installer", "said"), [("env", "conda", "conda"), ("archive-v0/x", "uv", "cache")])
def test_a_copy_that_is_not_ours_to_replace_is_refused(tmp_path, folder, installer, said):
    with pytest.raises(LqlError, match=said):
        owner(Environment(tmp_path / folder, "python", installer))


def test_the_requirement_names_its_source():
    release = Release("1.2.0", "v1.2.0", "file:///tools")
    assert requirement(release, "lql") == "git+file:///tools@v1.2.0#subdirectory=lql"
