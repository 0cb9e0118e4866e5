import pytest

from lql.errors import Fault, LqlError
from lql.settings.state import digest
from lql.tool.skills import shipped
from lql.tool.skills.installing import Change, install


@pytest.fixture
def skill(tmp_path):
    assert install(tmp_path / "lql").change is Change.INSTALLED
    return tmp_path / "lql/SKILL.md"


def test_an_untouched_older_version_is_just_replaced(skill):
    skill.write_text("an older manual\n")
    skill.with_name(".checksum").write_text(digest("an older manual\n"))
    assert install(skill.parent) == (skill.parent, Change.UPDATED, None)
    assert skill.read_text() == shipped.text("lql")


def test_every_edit_is_kept_byte_for_byte(skill):
    edits, backups = [b"mine\r\n", b"caf\xe9"], []
    for edit in edits:
        skill.write_bytes(edit)
        backups.append(install(skill.parent).backup)
    assert [backup.read_bytes() for backup in backups] == edits


def test_someone_elses_skill_of_that_name_is_kept(skill):
    skill.with_name(".checksum").unlink()
    skill.write_text("another tool's manual")
    assert install(skill.parent).backup.read_text() == "another tool's manual"


def test_other_line_ends_are_no_edit(skill):
    skill.write_bytes(skill.read_bytes().replace(b"\n", b"\r\n"))
    assert install(skill.parent) == (skill.parent, Change.UNCHANGED, None)


def test_a_blocked_folder_is_a_typed_error(skill):
    with pytest.raises(LqlError) as raised:
        install(skill / "lql")
    assert raised.value.fault is Fault.UNWRITABLE_FILE
