import CStetSQLite
import StetDrafts

/// What stet needs of the SQLite library that the system loads for it.
enum Requirements {
  /// The first to tell a virtual table which comparisons are an IN.
  private static let oldest: (number: Int32, name: String) = (3_038_000, "3.38.0")
  private static let features: [String] = [
    "FOREIGN_KEY", "TRIGGER", "WAL", "INTROSPECTION_PRAGMAS",
  ]

  static let shortfall: Refusal? = {
    let version = String(cString: sqlite3_libversion())

    guard sqlite3_libversion_number() >= oldest.number else {
      return Refusal(.libraryTooOld(oldest: oldest.name, version: version))
    }
    let missing =
      (stet_has_preupdate_hook() == 0 ? ["with SQLITE_ENABLE_PREUPDATE_HOOK"] : [])
      + (stet_has_column_metadata() == 0 ? ["with SQLITE_ENABLE_COLUMN_METADATA"] : [])
      + features.filter { sqlite3_compileoption_used("OMIT_" + $0) != 0 }.map {
        "without SQLITE_OMIT_" + $0
      }
    guard !missing.isEmpty else { return nil }
    return Refusal(.libraryLacks(builds: missing, version: version))
  }()
}
