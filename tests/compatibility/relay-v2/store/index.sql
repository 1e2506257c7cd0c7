BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE allowances (
	"key" TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	used BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE barred (
	secret_hash TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	PRIMARY KEY (secret_hash)
);
CREATE TABLE claims (
	device_id TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	turns BIGINT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	PRIMARY KEY (device_id, submission_id)
);
CREATE TABLE events (
	id INTEGER NOT NULL, 
	ts TEXT NOT NULL, 
	event TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES(1,'2026-12-25T16:51:47.314212+00:00','submitted','{"submission_id": "submission-ad24812c", "artifact_hash": "7b62f448bafa", "turns": 2}');
INSERT INTO "events" VALUES(2,'2026-12-25T16:51:48.698776+00:00','reviewed','{"submission_id": "submission-ad24812c", "status": "accepted"}');
INSERT INTO "events" VALUES(3,'2026-12-25T16:51:49.587052+00:00','submitted','{"submission_id": "submission-f88139c7", "artifact_hash": "0185c7ede15e", "turns": 3}');
INSERT INTO "events" VALUES(4,'2026-12-25T16:51:50.217544+00:00','submitted','{"submission_id": "submission-2878e438", "artifact_hash": "0d3f112b3c32", "turns": 3}');
INSERT INTO "events" VALUES(5,'2026-12-25T16:51:50.841605+00:00','withdrawn','{"submission_id": "submission-2878e438", "by": "maintainer"}');
INSERT INTO "events" VALUES(6,'2026-12-25T16:51:52.365455+00:00','reviewed','{"submission_id": "submission-f88139c7", "status": "accepted"}');
INSERT INTO "events" VALUES(7,'2026-12-25T16:51:52.365484+00:00','superseded','{"submission_id": "submission-ad24812c", "by": "submission-f88139c7"}');
CREATE TABLE submissions (
	id TEXT NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	reason TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	updated_utc TEXT NOT NULL, 
	reviewed_utc TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	origin_version TEXT NOT NULL, 
	scrubbed_utc TEXT NOT NULL, 
	approved_sha256 TEXT NOT NULL, 
	promoted_sha256 TEXT NOT NULL, 
	bundle_digest TEXT NOT NULL, 
	fingerprint_version TEXT NOT NULL, 
	incoming TEXT NOT NULL, 
	holder TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	received_sha256 TEXT NOT NULL, 
	source_session_id TEXT NOT NULL, 
	conversation_fingerprint TEXT NOT NULL, 
	device_id TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	records BIGINT NOT NULL, 
	turns BIGINT NOT NULL, 
	claimed_turns BIGINT NOT NULL, 
	compactions BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	description JSON NOT NULL, 
	audit JSON NOT NULL, 
	quick_check JSON NOT NULL, 
	credit_fields JSON NOT NULL, 
	"indexed" BOOLEAN NOT NULL, 
	unsettled BOOLEAN NOT NULL, 
	unpushed BOOLEAN NOT NULL, uploaded_utc TEXT DEFAULT '' NOT NULL, follows TEXT DEFAULT '' NOT NULL, superseded_by TEXT DEFAULT '' NOT NULL, withdrawn_by TEXT DEFAULT '' NOT NULL, reach BIGINT DEFAULT '0' NOT NULL, retired BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "submissions" VALUES('submission-ad24812c','superseded','submission-f88139c7 has taken its place.','2026-12-25T16:51:47.221577+00:00','2026-12-25T16:51:52.317914+00:00','2026-12-25T16:51:48.689707+00:00','@OWNERSHIP_HASH@','','','','','7b62f448bafa1e4ad95e58a6b911a233aadbcfcc3875f021f00d1161718ed518','b586c6fedc328c7dd25ad5e748589df2d02cbcdb31ae26a9f498ac4d38727772','structure-v1','','0000000000000000','7b62f448bafa1e4ad95e58a6b911a233aadbcfcc3875f021f00d1161718ed518','7b62f448bafa1e4ad95e58a6b911a233aadbcfcc3875f021f00d1161718ed518','2146af49e195eff1','conv-b17d45121150928f','',458,4,2,2,0,4,'{"agent": "Claude Code", "model": "claude-sonnet-4-6", "org": "Anthropic", "domain": "agentic-coding", "language": "Python", "source_format": "claude-code-jsonl", "privacy_tier": "full_redacted", "tool_version": "0.1", "scope": "everything"}','{"passed": true, "sha256": "7b62f448bafa1e4ad95e58a6b911a233aadbcfcc3875f021f00d1161718ed518", "records": 4, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": ""}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "Ingrid Vasquez", "contributor_email": "ingrid@example.org", "contributor_institute": "Quillon Polytechnic", "public_anonymous": true}',1,0,1,'2026-12-25T16:51:45.227962+00:00','','submission-f88139c7','',0,1);
INSERT INTO "submissions" VALUES('submission-f88139c7','accepted','','2026-12-25T16:51:49.530908+00:00','2026-12-25T16:51:52.317602+00:00','2026-12-25T16:51:52.317548+00:00','@OWNERSHIP_HASH@','','','','','0185c7ede15eca8c037c1308c4149618ec8c09f639a46159b022a5e705191b3e','2b5b4aa5391d7582a49d124a09c449370cd36a9d66c899f9c72a493fa959d17c','structure-v1','','0000000000000000','0185c7ede15eca8c037c1308c4149618ec8c09f639a46159b022a5e705191b3e','0185c7ede15eca8c037c1308c4149618ec8c09f639a46159b022a5e705191b3e','ffffffffffffffff','conv-b17d45121150928f','',684,6,3,3,0,2,'{"agent": "Claude Code", "model": "claude-sonnet-4-6", "org": "Anthropic", "domain": "agentic-coding", "language": "Python", "source_format": "claude-code-jsonl", "privacy_tier": "full_redacted", "tool_version": "0.1", "scope": "outline"}','{"passed": true, "sha256": "0185c7ede15eca8c037c1308c4149618ec8c09f639a46159b022a5e705191b3e", "records": 6, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": ""}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "Ingrid Vasquez", "contributor_email": "ingrid@example.org", "contributor_institute": "Quillon Polytechnic", "public_anonymous": true}',1,0,1,'2026-12-25T16:51:49.415792+00:00','@OWNERSHIP_HASH@','','',2,0);
INSERT INTO "submissions" VALUES('submission-2878e438','withdrawn','It quotes a customer.','2026-12-25T16:51:50.170442+00:00','2026-12-25T16:51:50.735862+00:00','','@OWNERSHIP_HASH@','','','','','','','','','0000000000000000','','','','','',0,0,0,0,0,2,'{}','{}','{}','{}',1,0,1,'2026-12-25T16:51:49.979947+00:00','','','maintainer',0,0);
CREATE TABLE tickets (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_submissions_conversation_fingerprint ON submissions (conversation_fingerprint);
CREATE INDEX ix_submissions_received_sha256 ON submissions (received_sha256);
CREATE INDEX ix_submissions_unpushed ON submissions (unpushed);
CREATE INDEX ix_submissions_device_id ON submissions (device_id);
CREATE INDEX ix_submissions_sha256 ON submissions (sha256);
CREATE INDEX ix_submissions_source_session_id ON submissions (source_session_id);
CREATE INDEX ix_submissions_unsettled ON submissions (unsettled);
CREATE INDEX ix_tickets_submission_id ON tickets (submission_id);
CREATE INDEX ix_submissions_secret_hash ON submissions (secret_hash);
COMMIT;
