/// Work over pending rows that must not be quadratic, whatever the key and the indexes.
struct PendingJob {
  let name: String
  /// It is filled from `n(i)`, which counts the rows.
  let schema: String
  let script: String

  private static func table(_ columns: String, _ values: String = "i, i, 0") -> String {
    "CREATE TABLE t\(columns); INSERT INTO t SELECT \(values) FROM n;"
  }

  private static let plain: String = table("(id INTEGER PRIMARY KEY, n INTEGER, v)")
  private static let keys: [(name: String, schema: String, columns: String)] = [
    ("a composite key", table("(a INTEGER, n INTEGER, v, PRIMARY KEY(a, n))", "1, i, 0"), "a, n"),
    ("an untyped key", table("(id PRIMARY KEY, n, v) WITHOUT ROWID"), "id"),
    ("no key", table("(id, n, v)"), "id"),
  ]
  private static let family: String = """
    \(plain) CREATE TABLE c(id INTEGER PRIMARY KEY, t INTEGER REFERENCES t ON DELETE CASCADE);
    INSERT INTO c SELECT i, i FROM n;
    """
  private static let guardian: String = """
    CREATE TRIGGER keep BEFORE DELETE ON c BEGIN
      SELECT raise(ABORT, 'kept') FROM t WHERE id = old.t AND v = 9; END;
    """
  private static let dependants: String = """
    \(plain) CREATE TABLE c(id INTEGER PRIMARY KEY, t INTEGER NOT NULL REFERENCES t);
    CREATE TABLE g(id INTEGER PRIMARY KEY, c INTEGER NOT NULL REFERENCES c);
    INSERT INTO c SELECT i, 1 FROM n; INSERT INTO g SELECT i, i FROM n;
    """
  private static let updateAll: String = "sql update t set v = 1\n"

  static let all: [PendingJob] =
    [
      PendingJob(
        name: "`IN` with a subquery", schema: plain,
        script: updateAll + "count t where n in (select n from t)\ncancel"),
      PendingJob(
        name: "A correlated subquery", schema: plain,
        script: updateAll + "count t where exists (select 1 from t y where y.n = t.n + 1)\ncancel"),
      PendingJob(
        name: "A join on no index, one row pending", schema: plain,
        script: "edit t 1\nset v 1\nselect count(*) from t x join t y using (n)\ncancel"),
    ]
    + keys.flatMap { name, schema, columns in
      [
        PendingJob(
          name: "A join on \(name)", schema: schema,
          script: updateAll + "select count(*) from t x join t y using (\(columns))\ncancel"),
        PendingJob(
          name: "Patch, save and revert with \(name)", schema: schema,
          script: updateAll + "patch p.stet\ndone\nrevert\ndone"),
      ]
    }
    + [("", family), (" and a trigger", family + guardian)].map { suffix, schema in
      PendingJob(
        name: "Patch, save and revert a cascade with no index\(suffix)", schema: schema,
        script: "sql delete from t\npatch p.stet\ndone\nrevert\ndone")
    }
    + ["erase t 1", "merge t 1 into 2", "clone t 1 with c,g"].map { command in
      PendingJob(
        name: "`\(command)`, save and revert", schema: dependants,
        script: command + "\ndone\nrevert\ndone")
    }
}
