-- A journal of format 1, on the sandbox's seed: a finished update, an unsent comment, and an update with no plan yet.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE copies (
        path TEXT PRIMARY KEY, kind TEXT NOT NULL, uuid TEXT NOT NULL, label TEXT NOT NULL, base TEXT NOT NULL,
        pushed TEXT);
CREATE TABLE ops (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, agent TEXT, cwd TEXT NOT NULL, argv TEXT NOT NULL,
        fingerprint TEXT NOT NULL, content TEXT NOT NULL, state TEXT NOT NULL);
INSERT INTO "ops" VALUES(1,1.79823030453056287771e+09,'worker','"/"','["update", "PROD-43", "--priority", "1"]','a2c4ce6c34566a6ee77077ac','','done');
INSERT INTO "ops" VALUES(2,1.79823030456423377989e+09,'worker','"/"','["comment", "PROD-43", "Deployed"]','e030ea6cc8d5b5112ba93855','','unsent');
INSERT INTO "ops" VALUES(3,1.79823030459265422818e+09,'worker','"/"','["update", "PROD-43", "--estimate", "5"]','be05f961c64ceaf463c6272f','','unsent');
CREATE TABLE plan_items (path TEXT, item TEXT, uuid TEXT NOT NULL, PRIMARY KEY (path, item));
CREATE TABLE steps (
        op INTEGER NOT NULL REFERENCES ops ON DELETE CASCADE, position INTEGER NOT NULL, uuid TEXT NOT NULL,
        subject TEXT NOT NULL, label TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (op, position));
INSERT INTO "steps" VALUES(1,0,'e3339594-9691-4d76-b7c7-0f0c43ab90b5','PROD-43','PROD-43','{"subject": "PROD-43", "kind_name": "issue", "action": "Update", "uuid": "e3339594-9691-4d76-b7c7-0f0c43ab90b5", "label": "PROD-43", "want": {"priority": [1, 1]}, "before": {"id": ["PROD-43", "PROD-43"], "title": ["Export reports as PDF", "Export reports as PDF"], "team": ["49d07d4d-8897-474f-92f7-3c73254c8bad", "PROD"], "state": ["a671f061-32c3-41a4-b397-6ad841cc47b1", "Backlog"], "priority": [3, 3], "assignee": [null, null], "labels": [["fab0dd05-e606-4690-b920-cbebffae167a"], ["Feature"]], "project": [null, null], "milestone": [null, null], "cycle": [null, null], "parent": [null, null], "estimate": [null, null], "due": [null, null], "archived": [false, false], "trashed": [false, false]}, "after": {"id": ["PROD-43", "PROD-43"], "title": ["Export reports as PDF", "Export reports as PDF"], "team": ["49d07d4d-8897-474f-92f7-3c73254c8bad", "PROD"], "state": ["a671f061-32c3-41a4-b397-6ad841cc47b1", "Backlog"], "priority": [1, 1], "assignee": [null, null], "labels": [["fab0dd05-e606-4690-b920-cbebffae167a"], ["Feature"]], "project": [null, null], "milestone": [null, null], "cycle": [null, null], "parent": [null, null], "estimate": [null, null], "due": [null, null], "archived": [false, false], "trashed": [false, false]}, "state": "done", "url": "https://linear.app/lql-sandbox/issue/PROD-43/export-reports-as-pdf", "error": null, "provided": {}, "seen_at": 1798230304.5304134}');
INSERT INTO "steps" VALUES(2,0,'199000bc-4893-4137-a7d3-2b8f5c27ba0a','PROD-43','8 characters','{"subject": "PROD-43", "kind_name": "comment", "action": "Create", "uuid": "199000bc-4893-4137-a7d3-2b8f5c27ba0a", "label": "8 characters", "want": {"issue": ["PROD-43", "PROD-43"], "body": ["Deployed", "Deployed"]}, "before": {}, "after": null, "state": "unsent", "url": null, "error": ["RATE_LIMITED", "Rate limit exceeded. Only 2500 requests are allowed per hour."], "provided": {}, "seen_at": 0}');
CREATE INDEX ops_by_fingerprint ON ops (fingerprint);
CREATE INDEX ops_by_agent ON ops (agent);
CREATE INDEX ops_in_doubt ON ops (agent) WHERE state = 'unknown';
CREATE INDEX ops_finished ON ops (at) WHERE state NOT IN ('unknown', 'unsent');
CREATE INDEX steps_by_uuid ON steps (uuid);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('ops',3);
COMMIT;
