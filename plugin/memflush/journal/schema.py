"""The journal's migrations. Once released, one is never changed: add another."""

MIGRATIONS = [
    """
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    INSERT INTO meta VALUES ('identity', lower(hex(randomblob(8))));

    -- The ledger is the `state` column: one row, so exactly one state.
    CREATE TABLE messages (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        chat TEXT NOT NULL,
        role TEXT NOT NULL,
        speaker TEXT NOT NULL,
        at REAL NOT NULL,
        text TEXT NOT NULL,
        calls TEXT NOT NULL,
        is_error INTEGER NOT NULL,
        rewinds INTEGER NOT NULL,
        source TEXT NOT NULL,
        line INTEGER NOT NULL,
        host_id TEXT NOT NULL,
        context_tokens INTEGER NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'flushed', 'empty', 'skipped')),
        reason TEXT CHECK (state != 'skipped' OR reason IS NOT NULL),
        flush INTEGER
    );
    CREATE INDEX messages_by_session ON messages (session, position);
    CREATE INDEX messages_pending ON messages (session, position) WHERE state = 'pending';

    -- So that asking for the status does not read the whole history. No message is ever deleted.
    CREATE TABLE totals (state TEXT PRIMARY KEY, messages INTEGER NOT NULL) WITHOUT ROWID;
    INSERT INTO totals VALUES ('pending', 0), ('flushed', 0), ('empty', 0), ('skipped', 0);
    CREATE TRIGGER count_new AFTER INSERT ON messages BEGIN
        UPDATE totals SET messages = messages + 1 WHERE state = new.state;
    END;
    CREATE TRIGGER count_moved AFTER UPDATE OF state ON messages BEGIN
        UPDATE totals SET messages = messages - 1 WHERE state = old.state;
        UPDATE totals SET messages = messages + 1 WHERE state = new.state;
    END;

    CREATE TABLE boundaries (
        key TEXT PRIMARY KEY,
        session TEXT NOT NULL,
        kind TEXT NOT NULL,
        at REAL NOT NULL,
        after INTEGER NOT NULL,       -- the position of the last message before it
        kept_from INTEGER NOT NULL    -- the first position that stayed in the context
    );
    CREATE INDEX boundaries_by_session ON boundaries (session, after);

    CREATE TABLE cursors (source TEXT PRIMARY KEY, cursor TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE sessions (
        id TEXT PRIMARY KEY,
        key TEXT NOT NULL,
        agent TEXT NOT NULL,
        context_window INTEGER,
        gauge TEXT NOT NULL DEFAULT '{}',
        last_at REAL NOT NULL DEFAULT 0,
        worth_flushing INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        failed_at REAL NOT NULL DEFAULT 0,
        retry_at REAL NOT NULL DEFAULT 0,
        hold_until REAL NOT NULL DEFAULT 0,
        error TEXT,
        error_lasts INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX sessions_by_key ON sessions (key, last_at);
    CREATE INDEX sessions_waiting ON sessions (last_at) WHERE worth_flushing;

    -- Flushes that are due. A row goes only when its messages are settled.
    CREATE TABLE demands (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        reason TEXT NOT NULL,
        through INTEGER NOT NULL,
        context_tokens INTEGER NOT NULL,
        threshold INTEGER NOT NULL
    );

    CREATE TABLE flushes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        chat TEXT NOT NULL,
        reason TEXT NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('writing', 'written', 'no_flush', 'failed', 'probe')),
        at REAL NOT NULL,
        first INTEGER NOT NULL,
        last INTEGER NOT NULL,
        model TEXT NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        metered INTEGER NOT NULL,     -- counts against the daily cap
        error TEXT,
        plan TEXT                     -- what remains to be written, while the status is 'writing'
    );
    CREATE INDEX flushes_by_time ON flushes (at);
    CREATE INDEX flushes_unfinished ON flushes (id) WHERE status = 'writing';

    -- Everything a model proposed, and what became of it.
    CREATE TABLE findings (
        flush INTEGER NOT NULL,
        item TEXT NOT NULL,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        quote TEXT NOT NULL,
        message TEXT NOT NULL,
        verdict TEXT NOT NULL,
        reason TEXT NOT NULL
    );
    CREATE INDEX findings_by_flush ON findings (flush);
    CREATE INDEX findings_by_item ON findings (item);
    CREATE INDEX findings_by_message ON findings (message);

    -- What people did to items, with the line as it was, so that it can be undone.
    CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        item TEXT NOT NULL,
        action TEXT NOT NULL,
        at REAL NOT NULL,
        text TEXT NOT NULL,
        line TEXT NOT NULL,
        was_held INTEGER NOT NULL,
        was_promoted INTEGER NOT NULL
    );
    CREATE INDEX verdicts_by_item ON verdicts (item);

    -- The workspace's receipts, as far as they have been read.
    CREATE TABLE receipts (message TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE switches (
        subject TEXT NOT NULL, at REAL NOT NULL, is_on INTEGER NOT NULL, PRIMARY KEY (subject, at)
    ) WITHOUT ROWID;
    """,
    """
    -- Items that are written, and not yet compared with the earlier ones.
    CREATE TABLE unreconciled (item TEXT PRIMARY KEY) WITHOUT ROWID;
    """,
    """
    -- Each forget that the receipts tell of, and how far this journal has followed it.
    CREATE TABLE oblivions (
        id TEXT PRIMARY KEY,
        receipt TEXT NOT NULL,
        notes_are_done INTEGER NOT NULL DEFAULT 0,
        is_paid INTEGER NOT NULL DEFAULT 0
    );
    -- In the order of the key, or SQLite 3.40 reports a sound table as damaged.
    CREATE TABLE obliviated (message TEXT, oblivion TEXT, PRIMARY KEY (message, oblivion)) WITHOUT ROWID;
    -- Until now, a forget that was cut short was never finished.
    INSERT INTO oblivions
    SELECT 'earlier', json_object('id', 'earlier', 'unexplained', keys), 1, 0
    FROM (SELECT group_concat(message, ' ') AS keys FROM receipts WHERE state = 'forgotten') WHERE keys != '';
    """,
    """
    -- What was spent in the quarter of an hour that begins `at`.
    CREATE TABLE charges (
        at INTEGER NOT NULL,
        purpose TEXT NOT NULL,
        calls INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        estimated_calls INTEGER NOT NULL,
        priced_calls INTEGER NOT NULL,
        usd REAL NOT NULL,
        PRIMARY KEY (at, purpose)
    ) WITHOUT ROWID;
    -- Where the provider gave no counts, the ledger has an estimate of the input and no output.
    INSERT INTO charges
    SELECT CAST(at / 900 AS INTEGER) * 900, iif(reason = 'reconcile', reason, 'flush'),
           count(*), sum(input_tokens), sum(output_tokens), sum(output_tokens = 0), 0, 0
    FROM flushes WHERE input_tokens > 0 GROUP BY 1, 2;
    """,
    """
    -- A verdict reaches every copy of a line, and undoing it must spare what a person has typed since.
    ALTER TABLE verdicts ADD COLUMN files TEXT NOT NULL DEFAULT '';
    ALTER TABLE verdicts ADD COLUMN wrote TEXT NOT NULL DEFAULT '';
    ALTER TABLE verdicts ADD COLUMN batch TEXT NOT NULL DEFAULT '';
    """,
]
