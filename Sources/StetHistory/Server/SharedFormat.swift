import StetDrafts

/// The tables of a history on a server, and the rules by which the server itself keeps it honest.
///
/// Everything but `forget` only appends, so that nobody except the owner needs UPDATE or DELETE. What would
/// be an update in a file, such as the state of a save, is a row of another table here.
package enum SharedFormat {
  static let version: Int64 = 1

  /// One statement, so that a history is made whole or not at all, by stet or by psql.
  package static let script: String = """
    DO $history$
    DECLARE
      given record;
    BEGIN
      IF to_regnamespace('stet') IS NULL THEN CREATE SCHEMA stet; END IF;
      CREATE VIEW stet.history_format AS SELECT \(version) AS version;

    \(saves)

    \(proposals)

      -- The planner's statistics would keep samples of these after forget.
      ALTER TABLE stet.save ALTER note SET STATISTICS 0, ALTER accepted SET STATISTICS 0;
      ALTER TABLE stet.save_rows ALTER rows SET STATISTICS 0;
      ALTER TABLE stet.proposal ALTER note SET STATISTICS 0, ALTER details SET STATISTICS 0;
      ALTER TABLE stet.proposal_closure ALTER note SET STATISTICS 0;

      -- Default privileges are meant for an application's tables, and would show old values to its readers.
      FOR given IN
        SELECT DISTINCT oid::regclass AS relation, grantee FROM pg_class, aclexplode(relacl)
        WHERE relnamespace = 'stet'::regnamespace AND grantee <> relowner
      LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', given.relation,
          CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
      END LOOP;
      GRANT SELECT ON stet.history_format, stet.closed_proposal TO PUBLIC;
    END
    $history$;
    """

  private static let saves: String = """
      CREATE TABLE stet.save(
        database text, number bigint CHECK (number <> 0), token bigint NOT NULL,
        author text NOT NULL DEFAULT session_user, recorded_at timestamptz NOT NULL DEFAULT now(),
        time bigint NOT NULL CHECK (time BETWEEN \(times)), note text, reverts bigint, draft bigint,
        \(counts),
        accepted bytea, unrecorded bytea, patch text, proposal bigint, amended integer,
        part_of bigint CHECK ((part_of IS NULL) = (number > 0)),
        batch_size integer, batch_pause integer, rows_left integer,
        place text NOT NULL, role text, marks bytea NOT NULL, forgotten integer NOT NULL DEFAULT 0,
        PRIMARY KEY (database, number));
      CREATE INDEX ON stet.save (database, reverts) WHERE reverts IS NOT NULL;
      CREATE INDEX ON stet.save (database, draft) WHERE draft IS NOT NULL;
      CREATE INDEX ON stet.save (database, number) WHERE patch IS NOT NULL;
      ALTER TABLE stet.save ENABLE ROW LEVEL SECURITY;
      CREATE POLICY reading ON stet.save FOR SELECT USING (true);
      CREATE POLICY appending ON stet.save FOR INSERT WITH CHECK (
        author = session_user AND recorded_at = now() AND (abs(number) = 1 OR EXISTS (
          SELECT FROM stet.save earlier
          WHERE earlier.database = save.database AND earlier.number = save.number - sign(save.number)::int))
        AND (part_of IS NULL OR EXISTS (
          SELECT FROM stet.save whole WHERE whole.database = save.database AND whole.number = save.part_of
            AND whole.author = session_user AND whole.rows_left > 0)));

      CREATE TABLE stet.save_rows(
        database text, save bigint, position integer, table_name text NOT NULL,
        layout bytea NOT NULL, rows bytea NOT NULL, part bigint, PRIMARY KEY (database, save, position),
        FOREIGN KEY (database, save) REFERENCES stet.save ON UPDATE CASCADE ON DELETE CASCADE);
      CREATE INDEX ON stet.save_rows (database, lower(table_name COLLATE "C"), save, position);
      ALTER TABLE stet.save_rows ENABLE ROW LEVEL SECURITY;
      CREATE POLICY reading ON stet.save_rows FOR SELECT USING (true);
      -- A save, or a part of a batched one, gets its rows in the transaction that records it, and never later.
      CREATE POLICY appending ON stet.save_rows FOR INSERT WITH CHECK (EXISTS (
        SELECT FROM stet.save s WHERE s.database = save_rows.database AND s.number = coalesce(save_rows.part, save_rows.save)
          AND coalesce(s.part_of, s.number) = save_rows.save
          AND s.author = session_user AND s.recorded_at = now()));

      -- A save with no outcome is pending. Of several, the first in the alphabet holds.
      CREATE TABLE stet.save_outcome(
        database text, save bigint, state text CHECK (state IN ('saved', 'uncertain', 'withdrawn')),
        PRIMARY KEY (database, save, state),
        FOREIGN KEY (database, save) REFERENCES stet.save ON UPDATE CASCADE ON DELETE CASCADE);
      ALTER TABLE stet.save_outcome ENABLE ROW LEVEL SECURITY;
      CREATE POLICY reading ON stet.save_outcome FOR SELECT USING (true);
      -- Any editor may settle a pending save, and only its author can overrule that.
      CREATE POLICY appending ON stet.save_outcome FOR INSERT WITH CHECK (
        NOT EXISTS (
          SELECT FROM stet.save_outcome o
          WHERE o.database = save_outcome.database AND o.save = save_outcome.save)
        OR state = 'saved' AND EXISTS (
          SELECT FROM stet.save s WHERE s.database = save_outcome.database
            AND s.number = save_outcome.save AND s.author = session_user));
    """

  private static let proposals: String = """
      CREATE TABLE stet.proposal(
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY CHECK (number > 0),
        database text NOT NULL, author text NOT NULL DEFAULT session_user,
        time bigint NOT NULL CHECK (time BETWEEN \(times)),
        note text CHECK (length(note) <= \(Limits.proposalNoteLength)), agent integer NOT NULL, draft bigint,
        \(counts),
        place text NOT NULL CHECK (length(place) < 5000), role text CHECK (length(role) < 5000),
        marks bytea NOT NULL CHECK (length(marks) < 1000000),
        details bytea NOT NULL CHECK (length(details) <= \(Limits.proposalBytes)));
      ALTER TABLE stet.proposal ENABLE ROW LEVEL SECURITY;
      CREATE POLICY reading ON stet.proposal FOR SELECT USING (\(seesProposal));
      CREATE POLICY appending ON stet.proposal FOR INSERT WITH CHECK (author = session_user);

      -- With no save it is a rejection. Two who race for a proposal meet at the key.
      CREATE TABLE stet.proposal_closure(
        proposal bigint REFERENCES stet.proposal ON DELETE CASCADE, attempt integer CHECK (attempt >= 0),
        closed_by text NOT NULL DEFAULT session_user, note text, save bigint,
        PRIMARY KEY (proposal, attempt));
      ALTER TABLE stet.proposal_closure ENABLE ROW LEVEL SECURITY;
      CREATE POLICY reading ON stet.proposal_closure FOR SELECT USING (true);
      CREATE POLICY appending ON stet.proposal_closure FOR INSERT WITH CHECK (
        closed_by = session_user
        AND attempt = (
          SELECT count(*) FROM stet.proposal_closure c WHERE c.proposal = proposal_closure.proposal));

      -- A closure counts unless its save was withdrawn. This tells proposers that much about their own.
      CREATE VIEW stet.closed_proposal WITH (security_barrier) AS
        SELECT DISTINCT ON (c.proposal) c.proposal, c.closed_by, c.note, c.save
        FROM stet.proposal_closure c JOIN stet.proposal p ON p.number = c.proposal
        WHERE (\(seesProposal)) AND 'withdrawn' IS DISTINCT FROM (
          SELECT min(state) FROM stet.save_outcome o WHERE o.database = p.database AND o.save = c.save)
        ORDER BY c.proposal, c.attempt;
    """

  private static let seesProposal: String =
    "author = session_user OR has_table_privilege('stet.save'::regclass, 'SELECT')"

  private static let counts: String = ["inserted", "updated", "deleted"].map {
    "\($0) integer NOT NULL CHECK (\($0) >= 0)"
  }.joined(separator: ",\n    ")

  /// The years 1 to 9999, in microseconds since 1970.
  private static let times: String = "-62135596800000000 AND 253402300799999999"
}
