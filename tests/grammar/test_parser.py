# ruff: noqa: E501  a table keeps each row on one line
"""Guesses and the canonical line that each is read as."""

import shlex

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.model.issue import ISSUE
from tests.harness import tokens

READINGS = """
search item count                           | search item count
PROD-43 modify +frontend -Feature           | update PROD-43 --label frontend --remove-label Feature
update PROD-43 -Priority 2                  | update PROD-43 --priority 2
boards work-item update --id PROD-43 --discussion Hi | update PROD-43 --comment Hi
project item-list Tokamak                   | list --project Tokamak
get_user --query bob                        | user view bob
comment PROD-42 --edit-last --body Fixed    | comment edit PROD-42 mine Fixed
relate PROD-42 blocked-by ENG-7 --remove    | unlink PROD-42 blocked-by ENG-7
milestone rename Launch GA                  | milestone update Launch --name GA
save_project '{"id": "Tokamak", "lead": "bob"}' | project update Tokamak --lead bob
save_project '{"name": "New"}'              | project create New
edit PROD-42 --add-assignee bob --remove-assignee alice | update PROD-42 --assignee bob --expect assignee=alice
reassign PROD-42 --from alice --to bob      | update PROD-42 --expect assignee=alice --assignee bob
due PROD-42 -d 2030-01-15                   | update PROD-42 --due 2030-01-15
label PROD-42 --remove Bug                  | update PROD-42 --remove-label Bug
label PROD-42 --add Feature --remove Bug    | update PROD-42 --label Feature --remove-label Bug
update PROD-42 -d friday --due 2030-01-15   | update PROD-42 --description friday --due 2030-01-15
milestone remove Beta --project Tokamak     | milestone delete Beta --project Tokamak --if-unused
project update Tokamak -b Late --health red | project post Tokamak Late --health red
tag PROD-42 Bug -a me                       | update PROD-42 --label Bug --assignee me
rename PROD-42 Title -d Text                | update PROD-42 --title Title --description Text
issue list -t PROD -s Todo -p urgent        | list --team PROD --state Todo --priority 1
issues --mine                               | list --assignee me
list issues in PROD                         | list --team PROD
get issues --assignee @me -o json           | list --assignee me --format json
my issues                                   | list --assignee me
issues me                                   | list --assignee me
ls --status=todo --status backlog           | list --state todo,backlog
list --teamId ENG --order_by updatedAt -n5  | list --team ENG --sort updated --limit 5
list --no-assignee --no-pager --yes         | list --assignee none
list state=Todo assignee:me                 | list --state Todo --assignee me
list -l 5                                   | list --limit 5
list -l Bug                                 | list --label Bug
list -p Tokamak                             | list --project Tokamak
list -p P2                                  | list --priority 2
list -q .[].id                              | list --jq '.[].id'
list -q webhook                             | list --search webhook
list --query "rate limit" --team ENG        | list --search 'rate limit' --team ENG
list --json id,title                        | list --fields id,title --jq .
list --state '!Done' --label Bug,-backend   | list --not-state Done --label Bug --not-label backend
list --due-this-week                        | list --due this-week
list --completed --last 7d                  | list --state completed --since 7d
list --asignee me                           | list --assignee me
lst                                         | list
count --team ENG                            | list --team ENG --count
children PROD-42                            | list --include-closed --parent PROD-42
project issues Tokamak                      | list --project Tokamak
cycle issues --team ENG                     | list --team ENG --cycle current
--format json --sandbox list                | list --format json --sandbox
PROD-42                                     | view PROD-42
get issue PROD-42 --with-comments           | view PROD-42 --comments
getIssue --id PROD-42                       | view PROD-42
issues get PROD-41,PROD-42                  | view PROD-41 PROD-42
issue url PROD-42                           | view PROD-42 --jq .url
url PROD-42 ENG-7                           | view PROD-42 ENG-7 --fields url
issue parent PROD-42                        | view PROD-42 --fields id,parent
search batch jobs                           | search --text batch --text jobs
list priority 1 2                           | list --priority 1,2
list --project Mobile App                   | list --project 'Mobile App'
triage --team ENG                           | list --state triage --team ENG
stats --team ENG --group-by assignee        | list --team ENG --group-by assignee
'team:ENG is:blocked'                       | list --where 'team:ENG is:blocked'
issues 'label:Bug AND label:backend'        | list --where 'label:Bug AND label:backend'
'issues where team = ENG'                   | list --where 'team = ENG'
'select id, title from issues order by due desc limit 5' | list --fields id,title --sort due:desc --limit 5
'select assignee, sum(estimate) from issues group by assignee' | list --group-by assignee --sum estimate --count
'issue list --team ENG'                     | list --team ENG
cycle issues --team ENG --current           | list --team ENG --cycle current
projects show tokamak --progress            | project view tokamak
overdue --team ENG                          | list --overdue --team ENG
'priority = high'                           | list --where 'priority = high'
relate PROD-1 PROD-2                        | relate PROD-1 related PROD-2
project add Fusion                          | project create Fusion --if-new
assign PROD-1 bob --team PROD               | update PROD-1 --assignee bob --in-team PROD
update PROD-1 --description none            | update PROD-1 --clear description
labels create workflow                      | labels create --name workflow
search --json title                         | search title --json
issue create -t "Fix it" -b text -a self    | create 'Fix it' --description text --assignee me
new "Fix it" -t ENG                         | create 'Fix it' --team ENG
create PROD "Fix it" -p PROD-1              | create 'Fix it' --team PROD --parent PROD-1
create subtask PROD-1 "Fix it"              | create 'Fix it' --parent PROD-1
create "--force is broken"                  | create '--title=--force is broken'
create -d "- a list" -- --help              | create '--description=- a list' --title=--help
save_issue --id PROD-1 --dueDate 2027-01-31 | update PROD-1 --due 2027-01-31
set PROD-1 priority high                    | update PROD-1 --priority 2
move PROD-1 to Done                         | update PROD-1 --to Done
assign PROD-1 --to alice                    | update PROD-1 --assignee alice
update PROD-1 labels+=Bug labels-=Feature   | update PROD-1 --add-label Bug --remove-label Feature
claim next --team ENG                       | next --team ENG --claim
unassign PROD-1                             | update PROD-1 --assignee none
edit PROD-1 --remove-assignee bob           | update PROD-1 --assignee none --expect assignee=bob
edit PROD-1 --remove-assignee               | update PROD-1 --assignee none
label PROD-1 add Bug                        | update PROD-1 --label Bug
label remove PROD-1 Bug                     | update PROD-1 --remove-label Bug
label add Bug                               | labels create Bug
update PROD-1 --archive                     | archive PROD-1
PROD-1 done                                 | close PROD-1
close PROD-1 -m fixed                       | close PROD-1 --comment fixed
issue rm PROD-1 --yes                       | delete PROD-1
comment add PROD-1 -m hi                    | comment PROD-1 hi
comment hi PROD-1                           | comment PROD-1 hi
issue comment list PROD-1                   | comments PROD-1
link PROD-1 PROD-2 --type duplicate         | relate PROD-1 duplicate-of PROD-2
link PROD-1 blocked by PROD-2               | relate PROD-1 blocked-by PROD-2
link PROD-1 https://example.com/1           | attach PROD-1 https://example.com/1
list projects --active                      | project list --status started
project Tokamak                             | project view Tokamak
team ENG members                            | users --team ENG
cycle active ENG                            | cycle view current --team ENG
workflow list --team ENG                    | states --team ENG
list --ids PROD-1,PROD-2                    | view PROD-1 PROD-2
user issues bob                             | list --assignee bob
issue log PROD-1                            | history PROD-1
new -t "Fix it" -T ENG                      | create 'Fix it' --team ENG
add-child PROD-1 PROD-2                     | update PROD-2 --parent PROD-1
cycle add 4 PROD-1                          | update PROD-1 --cycle 4
update PROD-1 --labels '["Bug","UI"]'       | update PROD-1 --label Bug --label UI
block PROD-1 --by PROD-2                    | relate PROD-1 blocked-by PROD-2
milestone create Tokamak GA                 | milestone create GA --project Tokamak
project update Tokamak --health red -b Late | project post Tokamak Late --health red
list --id-only --newer-than 3_weeks_ago     | list --jq '.[].id' --created-after 3_weeks_ago
search comments crash --in comments         | search crash --in comments
title get PROD-1                            | view PROD-1 --fields id,title
issue label get PROD-1                      | view PROD-1 --fields id,labels
remove parent PROD-1                        | update PROD-1 --parent none
priority 42 high                            | update 42 --priority 2
closed --team PROD                          | list --team PROD --state closed
update --title New PROD-1                   | update PROD-1 --title New
pull https://linear.app/a/document/plan-1f  | pull --document https://linear.app/a/document/plan-1f
labels create Risk --group                  | labels create Risk --is-group
auth status                                 | whoami
api graphql -f query={a}                    | raw --var 'query={a}'
list --exclude-completed --hide-archived    | list --not-state completed
list --not-mine --exclude-done              | list --not-assignee me --not-state done
list --unstarted --unarchived               | list --state unstarted
list --show-done --show-archived            | list --include-closed --include-archived
list --include-triage                       | list
list --has-due-date --has-label Bug         | list --has-due --label Bug
list --due-to friday                        | list --due-lte friday
comments PROD-1 5                           | comments PROD-1 --limit 5
append PROD-1 --file a.md                   | update PROD-1 --append-file a.md
unassign PROD-1 --assignee bob              | update PROD-1 --assignee none --expect assignee=bob
cycle remove PROD-1 --cycle 4               | update PROD-1 --cycle none --expect cycle=4
remove-from-project PROD-1 --project P      | update PROD-1 --project none --expect project=P
project remove-label P --label A            | project update P --remove-label A
list --due-by friday                        | list --due-lte friday
list --include-description --show-url       | list --with description,url
view PROD-1 --includeRelations true         | view PROD-1 --with relations
view PROD-1 --state                         | view PROD-1 --fields id,state
update PROD-1 --label-add A --tag-remove B  | update PROD-1 --label A --remove-label B
update PROD-1 --remove-blocker PROD-2       | update PROD-1 --remove-blocked-by PROD-2
update PROD-1 --set state=Done --clear due  | update PROD-1 --state Done --due none
create --json '{"title": "T", "labels": ["A", "B"]}' | create T --label A --label B
update '{"id": "PROD-1", "dueDate": null}'  | update PROD-1 --due none
create '{"unknown": 1}'                     | create --title '{"unknown": 1}'
create T -d '{"title": "U"}'                | create T --description '{"title": "U"}'
comment PROD-1 '{"body": "U"}'              | comment PROD-1 U
comment PROD-1 '{"code": 500, "message": "U"}' | comment PROD-1 --body '{"code": 500, "message": "U"}'
project post P offTrack Slips               | project post P Slips --health offTrack
initiative add-project I P                  | initiative update I --project P
update PROD-1 '{"due": null, "labels": [], "removeLabels": []}' | update PROD-1 --due none
update PROD-1 '{"setLabels": []}'           | update PROD-1 --set-labels none
close PROD-1 '{"labels": []}'               | close PROD-1
project remove P --label A                  | project update P --remove-label A
project remove P --initiative I             | project update P --remove-initiative I
project remove-label P A                    | project update P --remove-label A
create T \u2014dry-run                      | create T --dry-run
close PROD-1 "won't fix"                    | close PROD-1 --state "won't fix"
label create docs                           | labels create --name docs
comment PROD-1 '--dry-run is ignored'       | comment PROD-1 '--body=--dry-run is ignored'
project post P '{"body": "U", "health": "atRisk"}' | project post P U --health atRisk
project create P --content long -d short    | project create P --description long --summary short
bulk create plan.json                       | apply plan.json
add-link PROD-1 --url https://example.com/1 | attach PROD-1 https://example.com/1
append PROD-1 "Details: seen again"         | update PROD-1 --append 'Details: seen again'
update PROD-1 -d More --append              | update PROD-1 --append More
remove PROD-1 from project Tokamak          | update PROD-1 --project none --expect project=Tokamak
project remove Tokamak PROD-1               | update PROD-1 --project none --expect project=Tokamak
remove label Bug from PROD-1                | update PROD-1 --remove-label Bug
label issue PROD-1 Bug-                     | update PROD-1 --remove-label Bug
move PROD-1 to team ENG                     | update PROD-1 --team ENG
move PROD-1 --from Todo --to Done           | update PROD-1 --expect state=Todo --to Done
bulk update-state -s Done PROD-1 PROD-2     | update PROD-1 PROD-2 --state Done
status PROD-1                               | view PROD-1 --fields id,state
open PROD-1                                 | view PROD-1 --web
block PROD-1 by PROD-2                      | relate PROD-1 blocked-by PROD-2
link to PROD-2 from PROD-1 --type blocks    | relate PROD-1 blocks PROD-2
close PROD-1 as duplicate of PROD-2         | close PROD-1 --duplicate-of PROD-2
close PROD-1 "Note: fixed in prod."         | close PROD-1 --comment 'Note: fixed in prod.'
create "Fix login" "It loops on Safari."    | create 'Fix login' --description 'It loops on Safari.'
update PROD-1 --state Done --body-file a.md | update PROD-1 --state Done --description-file a.md
update PROD-1 -s Done --title New --body Hi | update PROD-1 --state Done --title New --description Hi
update PROD-1 -s Done --comment Ok --body Hi | update PROD-1 --state Done --comment Ok --description Hi
append PROD-1 --body Hi --state Done        | update PROD-1 --append Hi --state Done
list --no-label Bug                         | list --not-label Bug
list --no-state Done                        | list --not-state Done
list --no-priority high                     | list --not-priority high
list --no-assignee urgent                   | list --assignee none --priority 1
list --no-assignee ENG                      | list --assignee none --team ENG
list --without-assignee bob                 | list --not-assignee bob
list --no-project Billing Portal            | list --not-project 'Billing Portal'
view 'PROD-41 PROD-42'                      | view PROD-41 PROD-42
epic add I-1 PROD-42                        | epic add I-1 PROD-42
update PROD-1 --priority 1 --dry-run=false  | update PROD-1 --priority 1
update_issue '{"id":"PROD-1","labelIds":["A"]}' | update PROD-1 --set-labels A
issueUpdate --id PROD-1 --input '{"addedLabelIds":["A"]}' | update PROD-1 --add-label A
create_comment '{"issueId":"PROD-1","body":"Hi"}' | comment PROD-1 Hi
list_issues '{"team":"ENG","assignee":null}' | list --team ENG --assignee none
mcp__linear__get_issue id=PROD-1            | view PROD-1
get project/Tokamak                         | project view Tokamak
team:ENG +Bug priority.below:high count     | list --team ENG --where label:Bug --priority-lt high --count
PROD-1 modify +Bug priority:H               | update PROD-1 --add-label Bug --priority 2
list -s~Done -lBug -ame                     | list --not-state Done --assignee me --label Bug
list --unassigned=false                     | list --not-assignee none
list --quiet                                | list --format ids
list --sort updated --order desc            | list --sort updated --direction desc
issue note list PROD-1                      | comments PROD-1
next --claim ENG                            | next --claim --team ENG
"""


def pairs(table):
    return [tuple(map(str.strip, line.split(" | "))) for line in table.strip().splitlines()]


def in_any_order(words):
    """The words before the first flag, and then each flag with its value."""
    line = "\0".join(words).replace("--add-label", "--label")
    first, *flags = line.split("\0--")
    return first, sorted(flags)


@pytest.mark.parametrize(("guess", "meant"), pairs(READINGS))
def test_a_guess_is_read_as(guess, meant):
    request = interpret(shlex.split(guess), CATALOG)
    assert request.problem is None, request.problem
    assert in_any_order(request.words()) == in_any_order(shlex.split(meant))


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("comment PROD-1 done", "comment"),
        ("project view 5d1c7b9e-3f6a-4c2d-9b1e-7a8f0c4d2e6b", "project view"),
        ("project view Q1-2027", "project view"),
        ("project create Q1-2027 --team PROD", "project create"),
        ("comments PROD-1", "comments"),
        ("delete PROD-1", "delete"),
        ("comment delete 5d1c7b9e-3f6a-4c2d-9b1e-7a8f0c4d2e6b", "comment delete"),
    ],
)
def test_a_commands_own_name_is_not_read_as_another(line, command):
    request = interpret(shlex.split(line), CATALOG)
    assert (request.command.name, request.problem, request.is_guess) == (command, None, False)


REFUSALS = """
craete Title --team PROD               | lql create Title --team PROD
update PROD-42 --stat Done             | lql update PROD-42 --state Done
create -t PROD                         | lql create --title PROD or lql create --team PROD --title TEXT
create Fix the bug --team PROD         | lql create 'Fix the bug' --team PROD
PROD-42 --state Done                   | Did you mean: lql update PROD-42 --state Done
list --priority hgih                   | lql list --priority high
label set PROD-42 Bug                  | lql update PROD-42 --set-labels Bug or lql update PROD-42 --add-label Bug
relate PROD-42 depends-on PROD-43      | lql relate PROD-42 blocked-by PROD-43
list --count 5                         | lql list --limit 5 or lql list --count
update PROD-42 --due 01/02/2027        | lql update PROD-42 --due 2027-01-02  # or 2027-02-01
list --where 'lable = Bug'             | lql list --where 'label = Bug'
list --fields id,titel                 | lql list --fields id,title
comment PROD-42 PROD-43 --body Shipped | Did you mean: lql update PROD-42 PROD-43 --comment Shipped
list --format table -o json            | lql list --format table or lql list --format json
team:ENG +infra modify priority:H      | Did you mean: lql update --where 'team:ENG label:infra' --priority 2
comment PROD-42 PROD-43 Shipped        | Did you mean: lql update PROD-42 PROD-43 --comment Shipped
update PROD-42 -d 2030-01-15 | lql update PROD-42 --description 2030-01-15 or lql update PROD-42 --due 2030-01-15
rename PROD-42 Clear the cache         | lql update PROD-42 --title 'Clear the cache'
set-status PROD-42 In Progress         | lql update PROD-42 --state 'In Progress'
update PROD-42 --labels Bug backend    | lql update PROD-42 --add-label Bug,backend or lql update PROD-42 --add-label 'Bug backend'
update PROD-42 --title Mark done       | lql update PROD-42 --title 'Mark done'
update PROD-42 --text 'Looks good'     | lql update PROD-42 --comment 'Looks good' or lql update PROD-42 --description 'Looks good'
close PROD-42 'duplicate of PROD-41'   | lql close PROD-42 --duplicate-of PROD-41
close PROD-42 'Dup of PROD-41.'        | lql close PROD-42 --duplicate-of PROD-41 or lql close PROD-42 --comment 'Dup of PROD-41.'
close PROD-42 'fixed by PROD-41'       | lql close PROD-42 --comment 'fixed by PROD-41'
update PROD-42 -s Done --body Shipped  | lql update PROD-42 --state Done --comment Shipped or lql update PROD-42 --state Done --description Shipped
update PROD-42 --no-label Bug          | lql update PROD-42 --remove-label Bug
relate PROD-42 child-of PROD-43        | Did you mean: lql update PROD-42 --parent PROD-43
relate PROD-43 parent-of PROD-42       | Did you mean: lql update PROD-42 --parent PROD-43
relate PROD-42 child PROD-43           | lql update PROD-42 --parent PROD-43 or lql update PROD-43 --parent PROD-42
close 'PROD-41 PROD-42'                | lql close PROD-41 PROD-42
update PROD-41 --blocks 'PROD-43 ENG-7' | lql update PROD-41 --blocks PROD-43,ENG-7
list --team ENG --sort desc            | lql list --team ENG --sort created:desc or lql list --team ENG --sort updated:desc
list --team ENG --per-page 5 --page 2  | lql list --team ENG --limit 0  # paging is automatic
ready --claim --team ENG --agent a     | Did you mean: lql next --claim --team ENG --agent a
view 'Urgent bugs'                     | lql list --view 'Urgent bugs' or lql search 'Urgent bugs'
close --where 'team = ENG' --mine      | lql close --where 'team = ENG' --where 'assignee = me' or lql close --where 'team = ENG' --set-assignee me
cancel --where 'team = ENG' --exclude-label Bug --updated-before 60d | lql cancel --where 'team = ENG' --where 'label != Bug and updated < -60d'
'update issues set priority = 1 where team = ENG' | lql update --where 'team = ENG' --priority 1
list --page 2 --limit 2                | lql list --limit 0  # paging is automatic
subtask PROD-42 'Write tests'          | Did you mean: lql create 'Write tests' --parent PROD-42
relate blocks PROD-41 PROD-42          | lql relate PROD-41 blocks PROD-42
assign PROD-42                         | lql update PROD-42 --assignee me
cycle add PROD-42                      | lql update PROD-42 --cycle current
update --where team:ENG assignee:bob --due none | lql update --where team:ENG --due none --where 'assignee = bob' or lql update --where team:ENG --due none --set-assignee bob
backlog PROD-42                        | Did you mean: lql update PROD-42 --state backlog
"""


@pytest.mark.parametrize(("guess", "hint"), pairs(REFUSALS))
def test_a_refusal_sends_nothing_and_its_hint_is_the_line_corrected(lql, server, guess, hint):
    run = lql(guess)
    assert (run.code, run.out, server.stats["requests"]) == (2, "", 0)
    assert run.error["hint"] == hint
    assert run.error["param"]
    assert tokens(run.err) < 110
    if " -t " not in guess:
        lql.follow(run.error["hint"]).ok()


@pytest.mark.parametrize(
    "line",
    [
        "list --uncompleted",
        "list --date",
        "list --include-urgent",
        "unarchived",
    ],
)
def test_another_word_is_not_taken_for_a_slip(line):
    assert interpret(line.split(), CATALOG).problem.fault.subtype in ("unknown_flag", "unknown_command")


@pytest.mark.parametrize("line", ["upgarde", "skills instal", "sandbox rest", "initt --team PROD"])
def test_a_typo_never_changes_the_machine(line):
    assert interpret(line.split(), CATALOG).problem.fault.subtype == "unknown_command"


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("issue clone PROD-42", "--as-new"),
        ("state delete Todo --team PROD", "lql state archive"),
        ("team delete ENG", "lql raw --help"),
        ("update PROD-42 --section A --append x --section B --append y", "Run one command for each"),
        ("update PROD-42 --blocked-by none", "--remove-blocked-by ID"),
        ("webhooks list", "lql raw --help"),
        ("link PROD-42 duplicated-by PROD-43", "Name the duplicate first"),
        ("view PROD-42 -o jsonpath={.url}", "--jq"),
        ("close", "or . for the issue of this git branch"),
        ("project abandon Tokamak", "project list, project view"),
        ("close PROD-42 --nonesuch", "All flags: lql close --help"),
        ("update PROD-42 --attach a.png", "lql attach ID"),
        ("update PROD-42 --priority P0", "--priority urgent  # or none"),
        ("update PROD-42 --due soon", "--due DATE"),
        ("archive --state Done", "--where"),
        ("delete PROD-43 --label Bug", "All flags: lql delete --help"),
        ("comment PROD-43 -m One -m Two", "join the texts"),
        ("tag -d Bug PROD-41", "Spell out the flag"),
        ("assign PROD-41 -d me", "Spell out the flag"),
        ("project remove Tokamak --team ENG", "To change its teams: lql project update --help"),
        ("project update Tokamak --body Shipped", "lql project post Tokamak"),
        ("project-update Tokamak --body-file notes.md", "lql project post Tokamak"),
        ("project update Tokamak --add-team ENG", "--set-teams"),
        ("project add Tokamak bob", "lql project create --help"),
        ("project label add Tokamak Bug", "lql project labels create --help"),
        ("description PROD-42 clear", "--help"),
        ("update PROD-42 --state Undone", "Nearest:"),
        ("project list --status '!Planned'", "Nearest:"),
        ("update PROD-42 -s Done PROD-43 -s Canceled", "Run one command for each."),
        ("start PROD-42 'Alice Smith'", "lql start PROD-42 --assignee 'Alice Smith'"),
        ("start PROD-42 'Ready for QA'", "lql start PROD-42 --state 'Ready for QA'"),
        ("start PROD-42 'next friday'", "lql start PROD-42 --due "),
        ("project update Tokamak --team ENG", "--set-teams"),
        ("milestone update Beta --project Tokamak", "--project only says where to look"),
        ("close --team ENG --label Bug", "lql close --where 'team = ENG and label = Bug' --dry-run"),
        ("update PROD-42 --label good first issue", "--add-label 'good first issue'"),
        ("update PROD-42 --replace A B", "lql update PROD-42 --old A --new B"),
        ("update PROD-42 --replace 'a b' with 'c d'", "lql update PROD-42 --old 'a b' --new 'c d'"),
        ("create T --project Mobile App", "lql create T --project 'Mobile App'"),
        ("remove priority PROD-42 --priority 2", "--expect FIELD=VALUE"),
        ("project post Tokamak text --file a.md", "The body is in the file"),
        ("push a.md b.md", "Run one command for each."),
        ("push A B", "Run one command for each."),
        ("apply a.json b.json", "Run one command for each."),
        ("close", "- for those on stdin"),
    ],
)
def test_a_hint_offers_no_write_that_was_not_asked_for(lql, line, hint):
    assert hint in lql(line).error["hint"]


@pytest.mark.parametrize(
    "line",
    [
        "title PROD-42 show",
        "update PROD-42 --add-title '[WIP]'",
        "update PROD-42 --add-estimate 2",
        "update PROD-42 parent PROD-41 PROD-43",
        "comment last PROD-42",
        "rename PROD-42",
        "list --with-assignee",
        "comment PROD-42 list",
        "update PROD-42 --title Release 40",
        "update PROD-42 --title Mark done",
        "update PROD-42 --comment see PROD-43",
        "close PROD-42 --comment fixed in 43",
        "update PROD-42 --blocks PROD-43 ENG-7",
        "remove PROD-43 from PROD-42",
        "update PROD-41 --archived=false",
        "update PROD-41 --archive=no",
        "update PROD-41 --done=false",
        "delete PROD-43 --confirm=false",
        "update PROD-42 --filter-state Backlog --priority 1",
        "update PROD-42 --add-description More",
        "update PROD-42 -d --preview",
        "update PROD-42 --priority high 3",
        "update PROD-42 title Mark done",
        "add PROD-42 --label Bug",
        "assign PROD-42 ''",
        "assign PROD-42 from bob",
        "block PROD-42 with PROD-43",
        "comment PROD-42 add",
        "create title=Fix",
        "create {title:Fix,priority:1}",
        'create \'{"title": "Fix", "nonesuch": 1}\'',
        "create Fix -dryrn",
        "delete https://linear.app/acme/issue/PROD-42/x#comment-5d1c7b9e",
        "inbox show --all",
        "project post Tokamak Late -h soon",
        "is PROD-42 done",
        "assigned to bob PROD-43",
        "update ENG-7 --no-label Feature",
        "update ENG-7 --no-assignee bob",
        "update PROD-42 --assignee=-alice",
        "update PROD-42 --project '!Tokamak'",
        "update PROD-42 -frontend",
        "comment ENG-7 last",
        "team:ENG delete",
        "relate PROD-43 PROD-39 blocked-by ENG-7",
        "unlink PROD-43 PROD-42 blocked-by ENG-7",
        "link PROD-43 PROD-39 --blocks PROD-33",
        "PROD-43 PROD-39 blocked by ENG-7",
        """save_issue '{"id": "PROD-43", "links": [{"title": "A"}]}'""",
        """update PROD-43 --metadata '{"title": "A"}'""",
        "milestone create Tokamak GA 2027-03-01",
        "comment PROD-42 resolve",
        "comment reply PROD-42 1 bob",
        "update PROD-42 --title TEXT",
        "react PROD-42 --emoji EMOJI",
        "assign PROD-42 -d me",
        "tag PROD-42 Bug -d backend",
        "update PROD-42 -d friday",
        "update PROD-42 -d none",
        "create Fix -d +3d",
        "project update Tokamak -d 2027-03-01",
        "milestone create GA --project Tokamak -d 2027-03-01",
        "update PROD-42 --state=-Done",
        "update PROD-42 --state '!Done'",
        "rename PROD-42 'Old name' 'New name'",
        "rename PROD-42 'past invoices' to 'old invoices'",
        "rename PROD-42 PROD-43 Same",
        "title PROD-42 clear",
        "title PROD-42 append v2",
        "project remove Tokamak --team ENG",
        "project rm Tokamak -t ENG",
        "project update Tokamak --body Shipped",
        "initiative update 'Enterprise readiness' -b Shipped",
        "project update Tokamak --teams ENG --lead bob",
        "project update Tokamak --add-team ENG --lead bob",
        "update --where team=PROD priority=1 --estimate 2",
        "create 'Login loops' '--dry-run --priority 1'",
        "comment PROD-43 '--file spec.md'",
        "search crash '--team PROD'",
        "project post Tokamak offTrack",
        "comment PROD-43 help",
        "update PROD-43 --field title --append v2",
        "unassign PROD-41 --me",
        "cancel PROD-42 --state Done",
        "update PROD-42 -d /var/out/result.json",
        "update PROD-42 -d 'null\n\nMore'",
        "update PROD-42 -d '\n\nMore'",
        "comment PROD-43 '<<EOF'",
        "create Pipe '| head -5'",
        r"""update PROD-42 -d '"One\n\nTwo"'""",
        "close --where 'team = ENG and label = Bug or Feature'",
        "list --where 'priority != urgent and high'",
        "update PROD-42 -d ./missing/body.md",
        "reopen --where 'label = Bug'",
        "project update Tokamak --description 'New spec' --health atRisk",
        "move PROD-42 Done --body Shipped",
        "assign PROD-42 bob -b Yours",
        "set-priority PROD-42 1 --body-file notes.md",
        "close PROD-41 'PROD-33 PROD-37'",
        "list --priority P2+",
        "update --where 'priority >= P2' --add-label Bug",
        "relate blocked-by PROD-33 PROD-37 PROD-40",
        "unlink blocks PROD-30 PROD-32",
        "document update Notes --summary 'Covers the flow'",
        "cancel --where 'team = PROD and label !~ cli,docs'",
        """close --where 'team = PROD and title !~ "crash|spike"'""",
        "list --where 'title =~ /crash/i'",
        "list --where 'title ~ crash limit 5'",
        "list --title 'Crash*'",
        """update PROD-42 -d '$(cat <<EOF\nhello\nEOF\n)'""",
        """update PROD-42 -d 'id: PROD-42\ntitle: Crash'""",
        """update PROD-42 -d 'description: "Seen twice"'""",
        "update --where team=PROD +Bug --priority 2",
        "cancel --where 'team = PROD and assignee not in (bob,)'",
        "cancel --where '-assignee:bob,'",
        "cancel --where 'not assignee:bob, and team = PROD'",
        """comment PROD-42 '{"body": "Shipped", "parentId": null}'""",
        """update PROD-42 '{"description": {}}'""",
        """update PROD-42 '{"description": false}'""",
        """update PROD-42 '{"description": {"type": "doc", "content": []}}'""",
        """create '[{"title": "A"}, {"title": "B"}]'""",
    ],
)
def test_a_word_with_two_readings_is_not_written(lql, server, line):
    (lql.cwd / ".lql.toml").write_text('team = "PROD"')
    assert (lql(line).code, server.stats["requests"]) == (2, 0)


@pytest.mark.parametrize("line", ["list --save .", "apply absent.json", "push absent.md", "labels delete Size"])
def test_the_argument_at_fault_is_named(lql, line):
    assert lql(line).error["param"] in ("--save", "FILE", "LABEL")


@pytest.mark.parametrize(
    "line",
    ["list --team PROD --repo a/b", "list --team PROD by-size", "link PROD-1 --blocks PROD-2 --blocked-by PROD-3"],
)
def test_a_line_that_would_lose_a_condition_is_not_offered(lql, line):
    assert not lql(line).error["hint"].startswith("lql ")


def test_of_several_short_flags_the_one_with_two_readings_is_named(lql):
    assert lql("update PROD-42 -p 2 -d friday -e 3").error["param"] == "-d"


def test_adding_a_label_is_echoed_as_that(lql):
    assert lql("update PROD-42 --add-label Feature").ok().err == ""
    assert lql("edit PROD-42 --add-labels Large").ok().err == "assumed: lql update PROD-42 --add-label Large\n"


def test_dash_p_is_a_project_if_one_has_that_name_and_else_the_team(lql):
    assert lql("list -p ENG").ok().err == "assumed: lql list --team ENG\n"
    lql("project create ENG --team PROD").ok()
    assert "assumed: lql list --project ENG\n" in lql("list -p ENG").ok().err


def test_a_reordered_line_is_announced(lql):
    assert lql("PROD-42 comments").ok().err == "assumed: lql comments PROD-42\n"


def test_a_noun_without_its_name_does_not_list_everything(lql):
    assert lql("project issues").error["subtype"] == "missing_argument"


def test_a_guess_is_announced_in_one_line_and_a_canonical_line_is_not(lql):
    assert lql("issues --status Todo --priority urgent").ok().err == "assumed: lql list --state Todo --priority 1\n"
    assert lql("list --state Todo --priority 1").ok().err == ""
    assert lql("list --state in-progress").ok().err == "assumed: lql list --state 'In Progress'\n"


def test_long_text_is_not_repeated_in_the_note(lql):
    assert len(lql("issue", "comment", "PROD-42", "-b", "word " * 200).ok().err) < 80


def test_users_add_their_own_spellings(lql):
    lql.configure(
        '[flag-aliases]\n"--holder" = "--assignee"\nhot = "--priority 1"\n'
        '[command-aliases]\ntodo = "list --state Todo"\n'
    )
    assert lql("todo --holder bob --hot").ok().err == "assumed: lql list --state Todo --assignee bob --priority 1\n"


@pytest.mark.parametrize(
    "table",
    [
        '[flag-aliases]\nholder = "--nonesuch"',
        '[flag-aliases]\nstate = "--assignee"',
        '[flag-aliases]\nholder = ""',
        '[command-aliases]\nlist = "delete"',
        '[command-aliases]\ntodo = "frobnicate"',
        '[command-aliases]\ntodo = "list \'"',
    ],
)
def test_an_alias_that_cannot_work_is_refused_on_load(lql, table):
    lql.configure(table)
    run = lql("list")
    assert (run.code, run.error["subtype"]) == (3, "bad_config")


def test_a_priority_in_words_is_no_guess(lql):
    assert lql("update PROD-43 --priority high").ok().err == ""
    assert "--priority 1" in lql("update PROD-43 --priority P1").ok().err


@pytest.mark.parametrize(
    "line",
    [
        "comment PROD-42 Attached --file out.log",
        "comment PROD-42 Attached --body-file out.log",
        "comment PROD-42 --title Summary --body Details",
        "update PROD-42 --comment See --file out.log",
    ],
)
def test_a_comment_is_never_led_to_replace_another_text(lql, server, line):
    (lql.cwd / "out.log").write_text("FAILED")
    assert ("lql update PROD-42" in lql(line).error["hint"], server.stats["requests"]) == (False, 0)


@pytest.mark.parametrize("verb", ["remove", "clear", "unset"])
@pytest.mark.parametrize("option", [each for each in ISSUE.options if each.clears and not each.prose], ids=str)
def test_a_verb_that_removes_never_sets(verb, option):
    value = {"ID": "PROD-2", "DATE": "2031-01-01"}.get(option.metavar, "3")
    for words in ([verb, option.name], [option.name, verb]):
        request = interpret([*words, "PROD-1", option.flag, value], CATALOG)
        assert request.problem or not (request.command.writes and any(request.options.all(option))), request.line()


@pytest.mark.parametrize("verb", ["start", "close", "cancel", "reopen", "release", "create"])
@pytest.mark.parametrize(
    "text", ["Alice Smith", "Ready for QA", "good first issue", "next friday", "dup of ENG-2", "Blocked by ENG-2."]
)
def test_a_bare_text_that_may_be_a_fields_value_is_not_stored(verb, text):
    assert interpret([verb, "Fix login" if verb == "create" else "PROD-42", text], CATALOG).problem


@pytest.mark.parametrize(
    "change",
    [
        "--state Done --body Shipped",
        "Done -b Shipped",
        "--to Done --content Shipped",
        "--assignee bob --body-stdin",
        "state=Done body=Shipped",
        "--state Done --set body=Shipped",
        """'{"state": "Done", "body": "Shipped"}'""",
    ],
)
def test_a_body_beside_a_handover_may_be_a_comment(lql, server, change):
    run = lql(f"update PROD-42 {change}")
    assert (run.error["subtype"], server.stats["requests"]) == ("ambiguous_flag", 0)
    assert "--comment" in run.error["hint"]


def test_a_body_beside_a_state_is_refused_in_a_plan_too(lql, server):
    before = server.issue("PROD-42")
    run = lql("apply -", input='[{"id": "PROD-42", "state": "Done", "body": "Shipped"}]')
    assert (run.code, server.issue("PROD-42")) == (2, before)
    assert "Write comment or description" in run.err
    lql("apply -", input='[{"team": "PROD", "title": "New", "state": "Done", "body": "Shipped"}]').ok()


@pytest.mark.parametrize("command", [each.name for each in CATALOG.commands() if each.one_of and "update" in each.name])
def test_field_may_say_what_to_change_on_any_update(command):
    assert "--fields" in interpret([*command.split(), "PROD-1", "--field", "title"], CATALOG).problem.hint


def test_a_name_whose_quotes_are_missing_is_hinted_whole(lql):
    lql("labels create 'good first issue'").ok()
    assert lql("list --label good first issue").error["hint"].startswith("lql list --label 'good first issue'")


@pytest.mark.parametrize("line", ["update PROD-42 --state Done", "close PROD-42"])
def test_piped_identifiers_are_not_hinted_into_a_text(lql, line):
    hint = lql(line, input="PROD-41\nPROD-43\n").error["hint"]
    assert ("--id -" in hint, "--comment" in hint, "--description" in hint) == (True, False, False)
