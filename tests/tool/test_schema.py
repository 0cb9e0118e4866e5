import shlex

from lql.catalog import CATALOG
from lql.errors import Fault
from lql.grammar.parser import interpret
from tests.harness import tokens


def test_the_bare_schema_names_every_command_briefly(lql):
    run = lql("schema", env={"LINEAR_API_KEY": None})
    assert [row["name"] for row in run.toon["commands"]] == [command.name for command in CATALOG.commands()]
    assert tokens(run.out) < 11 * len(CATALOG.commands())


def test_a_command_has_arguments_spellings_fields_and_errors(lql):
    schema = lql.json("schema edit").data
    arguments = {argument["flag"]: argument for argument in schema["arguments"]}
    assert (schema["name"], schema["writes"]) == ("update", True)
    assert [arguments["--id"][key] for key in ("position", "required", "repeats")] == [1, True, True]
    assert {"--status", "-s", "--done=done"} <= set(arguments["--state"]["spellings"])
    assert arguments["--dry-run"]["value"] is None
    assert {"edit", "modify"} <= set(schema["spellings"])
    assert "status" in next(field for field in schema["fields"] if field["name"] == "state")["spellings"]
    assert next(error for error in schema["errors"] if "text_mismatch" in error["subtypes"])["exit"] == 6


def test_every_synonym_of_a_command_leads_to_it(lql):
    for command in CATALOG.commands():
        arguments = shlex.split(command.examples[0].removeprefix(f"lql {command.name}"))
        for phrase in lql.json("schema", command.name).data["spellings"]:
            assert interpret([*phrase.split(), *arguments], CATALOG).command.name == command.name, phrase


def test_a_noun_errors_and_an_unknown_word(lql):
    assert [row["name"] for row in lql.json("schema cycle").data["commands"]] == [
        "cycle list",
        "cycle update",
        "cycle view",
    ]
    assert [row["subtype"] for row in lql.json("schema errors").data] == [fault.subtype for fault in Fault]
    assert "update" in lql("schema updtea").error["hint"]
