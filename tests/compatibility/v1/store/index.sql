BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE allowances (
	"key" TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	used BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE claims (
	device_id TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	turns BIGINT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	PRIMARY KEY (device_id, submission_id)
);
INSERT INTO "claims" VALUES('00000000000000000000000000000000','submission-e4c3a859',3,'2026-12-25T07:41:33+00:00');
CREATE TABLE events (
	id INTEGER NOT NULL, 
	ts TEXT NOT NULL, 
	event TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "events" VALUES(1,'2026-12-25T07:41:32.872427+00:00','submitted','{"submission_id": "submission-e4120ed3", "artifact_hash": "a697a4af2ae3", "turns": 3}');
INSERT INTO "events" VALUES(2,'2026-12-25T07:41:33.177543+00:00','reviewed','{"submission_id": "submission-e4120ed3", "status": "accepted"}');
INSERT INTO "events" VALUES(3,'2026-12-25T07:41:33.356449+00:00','withdrawn','{"submission_id": "submission-e4120ed3"}');
INSERT INTO "events" VALUES(4,'2026-12-25T07:41:33.522514+00:00','submitted','{"submission_id": "submission-e4c3a859", "artifact_hash": "a697a4af2ae3", "turns": 3}');
INSERT INTO "events" VALUES(5,'2026-12-25T07:41:33.626350+00:00','reviewed','{"submission_id": "submission-e4c3a859", "status": "accepted"}');
INSERT INTO "events" VALUES(6,'2026-12-25T07:41:33.773225+00:00','support_requested','{"ticket_id": "support-4cd1eaee", "submission_id": "submission-e4c3a859"}');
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
	unpushed BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "submissions" VALUES('submission-e4120ed3','withdrawn','','2026-12-25T07:41:32.870875+00:00','2026-12-25T07:41:33.351647+00:00','2026-12-25T07:41:33.176574+00:00','@OWNERSHIP_HASH@','','','','','','','','','0000000000000000','','','','','',0,0,0,0,0,3,'{}','{}','{}','{}',1,0,1);
INSERT INTO "submissions" VALUES('submission-e4c3a859','accepted','','2026-12-25T07:41:33.521997+00:00','2026-12-25T07:41:33.625477+00:00','2026-12-25T07:41:33.625444+00:00','@OWNERSHIP_HASH@','','','','','a697a4af2ae3f419b8bba04d69d7182121429e81b944611903f73cab4083fe79','6069b5e24aadcee75afa1c33fac544f4ea7411a2c894b3a7f1f05d370f4fbbf8','structure-v1','','0000000000000000','a697a4af2ae3f419b8bba04d69d7182121429e81b944611903f73cab4083fe79','a697a4af2ae3f419b8bba04d69d7182121429e81b944611903f73cab4083fe79','a3dd48ebbc5931a3','conv-9e000ec2fc40362a','',1398,6,3,3,0,2,'{"agent": "Claude Code", "model": "claude-sonnet-4-6", "org": "Anthropic", "domain": "agentic-coding", "language": "mixed", "source_format": "claude-code-jsonl", "privacy_tier": "full_redacted", "tool_version": "contextecho-donate 0.1.0"}','{"passed": true, "sha256": "a697a4af2ae3f419b8bba04d69d7182121429e81b944611903f73cab4083fe79", "records": 6, "checks": [{"name": "email", "findings": 0, "ran": true, "note": ""}, {"name": "home path", "findings": 0, "ran": true, "note": ""}, {"name": "username and machine name", "findings": 0, "ran": true, "note": "no username is known; patterns only"}, {"name": "donor identity", "findings": 0, "ran": true, "note": ""}, {"name": "custom term", "findings": 0, "ran": true, "note": "no terms were given"}, {"name": "provider token", "findings": 0, "ran": true, "note": ""}, {"name": "private key", "findings": 0, "ran": true, "note": ""}, {"name": "credential assignment", "findings": 0, "ran": true, "note": ""}, {"name": "bearer token, JWT, cookie", "findings": 0, "ran": true, "note": ""}, {"name": "IP and MAC address", "findings": 0, "ran": true, "note": ""}, {"name": "phone number", "findings": 0, "ran": true, "note": ""}, {"name": "payment and government id", "findings": 0, "ran": true, "note": ""}, {"name": "private URL and git remote", "findings": 0, "ran": true, "note": ""}], "unreadable": 0, "findings": [], "suspects": 0, "total": 0, "credentials": false}','{}','{"credit_name": "Ingrid Vasquez", "contributor_email": "ingrid@example.org", "contributor_institute": "Quillon Polytechnic", "public_anonymous": true}',1,0,1);
CREATE TABLE tickets (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tickets" VALUES('support-4cd1eaee','support','pending','2026-12-25T07:41:33.774995+00:00','submission-e4c3a859','{"reason": "other", "message": "When is the next release?", "source_session_id": "", "conversation_fingerprint": ""}');
CREATE INDEX ix_submissions_device_id ON submissions (device_id);
CREATE INDEX ix_submissions_source_session_id ON submissions (source_session_id);
CREATE INDEX ix_submissions_sha256 ON submissions (sha256);
CREATE INDEX ix_submissions_conversation_fingerprint ON submissions (conversation_fingerprint);
CREATE INDEX ix_submissions_unsettled ON submissions (unsettled);
CREATE INDEX ix_submissions_received_sha256 ON submissions (received_sha256);
CREATE INDEX ix_submissions_unpushed ON submissions (unpushed);
CREATE INDEX ix_tickets_submission_id ON tickets (submission_id);
COMMIT;
