-- A team's memory. All of it but `members` is a copy of the gateways' files, which they put back if it is lost.
-- Every member is a role of the database. Privileges are granted to all, and the policies decide.

CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA memflush;
CREATE FUNCTION memflush.version() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 1;

CREATE TABLE memflush.members (member text PRIMARY KEY, team text NOT NULL, UNIQUE (member, team));

CREATE FUNCTION memflush.my_team() RETURNS text LANGUAGE sql STABLE
RETURN (SELECT team FROM memflush.members WHERE member = session_user);

-- One workspace of one member's gateway.
CREATE TABLE memflush.sources (
    team text NOT NULL DEFAULT memflush.my_team(),
    member text NOT NULL DEFAULT session_user,
    source text NOT NULL,
    digest text NOT NULL DEFAULT '',  -- of the keys of its passages
    passages integer NOT NULL DEFAULT 0 CHECK (passages >= 0),
    changed timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (member, source),
    FOREIGN KEY (member, team) REFERENCES memflush.members (member, team) ON DELETE CASCADE
);

CREATE TABLE memflush.passages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team text NOT NULL DEFAULT memflush.my_team(),
    member text NOT NULL DEFAULT session_user,
    source text NOT NULL,
    key text NOT NULL,
    text text NOT NULL CHECK (length(text) <= 8000),
    heading text NOT NULL CHECK (length(heading) <= 1000),
    speaker text NOT NULL CHECK (length(speaker) <= 200),
    path text NOT NULL CHECK (length(path) <= 1000),
    line integer NOT NULL,
    day date CHECK (day BETWEEN '0001-01-01' AND '9999-12-31'),
    until date,
    terms tsvector NOT NULL,  -- made by memflush: PostgreSQL's parser cannot split Chinese
    UNIQUE (member, source, key),
    FOREIGN KEY (member, source) REFERENCES memflush.sources ON DELETE CASCADE
);
-- With no pending list, which every search would have to read through.
CREATE INDEX ON memflush.passages USING gin (terms) WITH (fastupdate = off);

-- The vectors of one team and one model. Each space has an HNSW index of its own.
CREATE TABLE memflush.spaces (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team text NOT NULL,
    model text NOT NULL,
    width integer NOT NULL CHECK (width BETWEEN 1 AND 16000),
    UNIQUE (team, model, width)
);

CREATE TABLE memflush.vectors (
    passage bigint NOT NULL REFERENCES memflush.passages ON DELETE CASCADE,
    space integer NOT NULL REFERENCES memflush.spaces ON DELETE CASCADE,
    team text NOT NULL DEFAULT memflush.my_team(),
    embedding halfvec NOT NULL,
    PRIMARY KEY (passage, space)
);
CREATE INDEX ON memflush.vectors (space);

GRANT USAGE ON SCHEMA memflush TO PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA memflush TO PUBLIC;
GRANT INSERT, UPDATE ON memflush.sources TO PUBLIC;
GRANT INSERT (source, key, text, heading, speaker, path, line, day, until, terms), DELETE
    ON memflush.passages TO PUBLIC;
GRANT INSERT (passage, space, embedding) ON memflush.vectors TO PUBLIC;

ALTER TABLE memflush.members ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE memflush.sources ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE memflush.passages ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE memflush.spaces ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE memflush.vectors ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;

CREATE POLICY oneself ON memflush.members FOR SELECT USING (member = session_user);
CREATE POLICY team ON memflush.sources FOR SELECT USING (team = (SELECT memflush.my_team()));
CREATE POLICY team ON memflush.passages FOR SELECT USING (team = (SELECT memflush.my_team()));
CREATE POLICY team ON memflush.spaces FOR SELECT USING (team = (SELECT memflush.my_team()));
CREATE POLICY team ON memflush.vectors FOR SELECT USING (team = (SELECT memflush.my_team()));

-- The foreign key holds a source to its member's team. A passage's team and member can only be the defaults.
CREATE POLICY add_own ON memflush.sources FOR INSERT WITH CHECK (member = session_user);
CREATE POLICY change_own ON memflush.sources FOR UPDATE USING (member = session_user);
CREATE POLICY add_own ON memflush.passages FOR INSERT WITH CHECK (member = session_user);
CREATE POLICY remove_own ON memflush.passages FOR DELETE USING (member = session_user);
CREATE POLICY add_own ON memflush.vectors FOR INSERT WITH CHECK (
    EXISTS (SELECT FROM memflush.passages WHERE id = passage AND member = session_user)
    AND EXISTS (SELECT FROM memflush.spaces WHERE id = space)
);

-- For the administrator, and for the functions below, which run in that name.
CREATE POLICY administer ON memflush.members TO CURRENT_USER USING (true);
CREATE POLICY administer ON memflush.spaces TO CURRENT_USER USING (true);
CREATE POLICY administer ON memflush.passages FOR SELECT TO CURRENT_USER USING (true);

-- Under a policy the planner may not use a full-text index, since `@@` is not marked leakproof. So these two
-- look in the index for the caller's team, and give only numbers. The text is then read under the policy.
CREATE FUNCTION memflush.frequency(term tsquery, most integer) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
RETURN (SELECT count(*) FROM (
    SELECT FROM memflush.passages WHERE terms @@ term AND team = (SELECT memflush.my_team()) LIMIT most
) AS found);

CREATE FUNCTION memflush.matches(sieve tsquery, terms tsquery[], worths real[], asker text, most integer)
RETURNS TABLE (id bigint, worth real)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
BEGIN ATOMIC
    SELECT p.id, (SELECT sum(w) FROM unnest(matches.terms, worths) AS asked (t, w) WHERE p.terms @@ t)
    FROM memflush.passages AS p
    WHERE p.terms @@ sieve AND team = (SELECT memflush.my_team()) AND (member, source) != (session_user, asker)
    LIMIT most;
END;

-- Members own no table, so this makes the index when one of them brings a new model.
CREATE FUNCTION memflush.open_space(model_name text, model_width integer) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    mine text := memflush.my_team();
    pgvector regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'vector');
    space integer;
BEGIN
    IF (SELECT count(*) FROM memflush.spaces WHERE team = mine) >= 32 THEN
        RAISE 'The team has vectors of 32 models, which is the limit';
    END IF;
    INSERT INTO memflush.spaces (team, model, width) VALUES (mine, model_name, model_width)
    ON CONFLICT DO NOTHING RETURNING id INTO space;
    IF space IS NOT NULL AND model_width <= 4000 THEN  -- the most that HNSW takes
        EXECUTE format(
            'CREATE INDEX vectors_in_space_%1$s ON memflush.vectors'
            ' USING hnsw ((embedding::%2$s.halfvec(%3$s)) %2$s.halfvec_ip_ops) WHERE space = %1$s',
            space, pgvector, model_width);
    END IF;
    RETURN (SELECT id FROM memflush.spaces WHERE (team, model, width) = (mine, model_name, model_width));
END $$;
