BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('4');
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
INSERT INTO "events" VALUES(1,'2027-01-03T02:03:32.948341+00:00','submitted','{"submission_id": "submission-4cb6f06c", "artifact_hash": "2c6f27e2f2af", "turns": 1}');
INSERT INTO "events" VALUES(2,'2027-01-03T02:03:33.080301+00:00','reviewed','{"submission_id": "submission-4cb6f06c", "status": "accepted"}');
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
	unpushed BOOLEAN NOT NULL, uploaded_utc TEXT DEFAULT '' NOT NULL, follows TEXT DEFAULT '' NOT NULL, superseded_by TEXT DEFAULT '' NOT NULL, withdrawn_by TEXT DEFAULT '' NOT NULL, reach BIGINT DEFAULT '0' NOT NULL, retired BOOLEAN DEFAULT 0 NOT NULL, objection VARCHAR(16) DEFAULT '' NOT NULL, objected_session TEXT DEFAULT '' NOT NULL, upgrade_due BOOLEAN DEFAULT 0 NOT NULL, contributor_hash TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "submissions" VALUES('submission-4cb6f06c','accepted','','2027-01-03T02:03:32.941546+00:00','2027-01-03T02:03:33.079654+00:00','2027-01-03T02:03:33.079625+00:00','@OWNERSHIP_HASH@','','','','','2c6f27e2f2af07ec385cc08998b9d41d57dba4d26d27f34158963d215929a54d','85f9abba5e7b5fa6aa66edcfd19ecc5a99f394fe63132a2bebf1e429b832c25e','structure-v1','','e293eb175b549821','2c6f27e2f2af07ec385cc08998b9d41d57dba4d26d27f34158963d215929a54d','2c6f27e2f2af07ec385cc08998b9d41d57dba4d26d27f34158963d215929a54d','2146af49e195eff1','conv-b17d45121150928f','',229,2,1,1,0,2,'{"agent": "Claude Code", "model": "claude-sonnet-4-6", "org": "Anthropic", "domain": "agentic-coding", "language": "Python", "source_format": "claude-code-jsonl", "privacy_tier": "full_redacted", "tool_version": "0.1", "scope": "everything"}','{"passed": true, "sha256": "2c6f27e2f2af07ec385cc08998b9d41d57dba4d26d27f34158963d215929a54d", "records": 2, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": "no name is known; patterns only"}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "anonymous", "contributor_email": "", "contributor_institute": "", "public_anonymous": true}',1,0,1,'2027-01-03T02:03:32.743537+00:00','','','',0,0,'','',0,'495e1c274b5dd898a09ef0aea71221074ed0451d7034fd20c204b889e123ced9');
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
CREATE INDEX ix_submissions_device_id ON submissions (device_id);
CREATE INDEX ix_submissions_unpushed ON submissions (unpushed);
CREATE INDEX ix_submissions_sha256 ON submissions (sha256);
CREATE INDEX ix_submissions_source_session_id ON submissions (source_session_id);
CREATE INDEX ix_submissions_unsettled ON submissions (unsettled);
CREATE INDEX ix_tickets_submission_id ON tickets (submission_id);
CREATE INDEX ix_submissions_secret_hash ON submissions (secret_hash);
CREATE INDEX ix_submissions_objection ON submissions (objection);
CREATE INDEX ix_submissions_contributor_hash ON submissions (contributor_hash);
COMMIT;
