BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('3');
CREATE TABLE allowances (
	"key" TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	used BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "allowances" VALUES('163f812e26eb411e3cd8dc276f99bf27e92d60571de99196365f7c3bef2914c0',1798890366,1);
INSERT INTO "allowances" VALUES('4b69cd8b5181470dae5007b28a1df6dd078e504aa0ae7385ce502382c161bb33',1798890367,1);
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
INSERT INTO "events" VALUES(1,'2027-01-02T11:46:06.998500+00:00','submitted','{"submission_id": "submission-f6739b47", "artifact_hash": "afc11e70078f", "turns": 2}');
INSERT INTO "events" VALUES(2,'2027-01-02T11:46:07.016531+00:00','rejected','{"submission_id": "submission-f6739b47"}');
INSERT INTO "events" VALUES(3,'2027-01-02T11:46:07.032429+00:00','withdrawn','{"submission_id": "submission-f6739b47", "by": "donor"}');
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
	unpushed BOOLEAN NOT NULL, uploaded_utc TEXT DEFAULT '' NOT NULL, follows TEXT DEFAULT '' NOT NULL, superseded_by TEXT DEFAULT '' NOT NULL, withdrawn_by TEXT DEFAULT '' NOT NULL, reach BIGINT DEFAULT '0' NOT NULL, retired BOOLEAN DEFAULT 0 NOT NULL, objection VARCHAR(16) DEFAULT '' NOT NULL, objected_session TEXT DEFAULT '' NOT NULL, upgrade_due BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "submissions" VALUES('submission-f6739b47','withdrawn','','2027-01-02T11:46:06.994070+00:00','2027-01-02T11:46:07.029573+00:00','2027-01-02T11:46:07.016117+00:00','5a1639880b6094bb46d3cd38db364217f6b970229b51fbf15e820a6f53c7a12d','','','','','','','','','7e76479dc8c53330','','','','','',0,0,0,0,0,4,'{}','{}','{}','{}',1,0,1,'2027-01-02T11:46:06.980888+00:00','','','donor',0,0,'rejected','c3f9219fe09d8789ec7cd9df79615db5 21dfd1f81a1ad837efcd98435631622b',0);
CREATE TABLE tickets (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	submitted_utc TEXT NOT NULL, 
	submission_id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_submissions_device_id ON submissions (device_id);
CREATE INDEX ix_submissions_unpushed ON submissions (unpushed);
CREATE INDEX ix_submissions_sha256 ON submissions (sha256);
CREATE INDEX ix_submissions_source_session_id ON submissions (source_session_id);
CREATE INDEX ix_submissions_unsettled ON submissions (unsettled);
CREATE INDEX ix_submissions_conversation_fingerprint ON submissions (conversation_fingerprint);
CREATE INDEX ix_submissions_received_sha256 ON submissions (received_sha256);
CREATE INDEX ix_tickets_submission_id ON tickets (submission_id);
CREATE INDEX ix_submissions_secret_hash ON submissions (secret_hash);
CREATE INDEX ix_submissions_objection ON submissions (objection);
COMMIT;
