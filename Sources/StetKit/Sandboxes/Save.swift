import Foundation
internal import StetDrafts
internal import StetStore

/// What an outermost ``Sandbox/done(note:acceptingRisks:)`` wrote.
public struct Save: Sendable {
  /// How many records a save changed, those of cascades included.
  public struct Counts: Hashable, Sendable {
    /// The records added.
    public let inserted: Int
    /// The records changed.
    public let updated: Int
    /// The records removed.
    public let deleted: Int

    fileprivate init(_ tally: Tally) {
      (inserted, updated, deleted) = (tally.inserted, tally.updated, tally.deleted)
    }
  }

  /// Its number in the history, for ``Sandbox/revert(_:)``. Nil if the context keeps none.
  public let number: Int?
  /// How many records it changed.
  public let counts: Counts
  /// What a person should know, such as that a trigger replaced a value.
  public let warnings: [String]
  private let tree: UInt64
  /// By the numbers of the unsaved rows.
  private var assignedKeys: [Int: Int64] = [:]

  /// Those of the sheets' records, as the sandbox had them last.
  private let followedKeys: [RowAddress: RawKey]

  init(
    _ report: SaveReport, warnings earlier: [String], followedKeys: [RowAddress: RawKey],
    in workspace: Workspace
  ) {
    self.followedKeys = followedKeys
    (number, counts, tree) = (report.number, Counts(report.tally), workspace.tree)
    var seen: Set<String> = []
    warnings = (earlier + report.warnings).filter { seen.insert($0).inserted }
    for change in report.inserted {
      // The save is done, so nothing may throw. Its tables were all known to it.
      guard case .unsaved(let number) = change.address.id, let record = change.current,
        let table = try? workspace.store.table(showing: change)
      else { continue }
      assignedKeys[number] = table.rowid(of: record)
    }
  }

  /// The key that this save gave to an unsaved one, or nil if it gave none. A sheet's `id`
  /// gives the key under which its record was saved, and any other key stays as it is.
  public func key<Subject>(for key: Key<Subject>) -> Key<Subject>? {
    var raw = key.raw
    if case .following(_, let row, tree) = raw { raw = followedKeys[row] ?? raw }
    let parts = raw.parts.compactMap { part -> Datum? in
      guard case .unsaved(let number, let owner) = part else { return part }
      return owner == tree ? assignedKeys[number].map(Datum.integer) : nil
    }
    return parts.count == raw.parts.count ? Key(raw: RawKey(parts)) : nil
  }
}

/// A save in the history, whether a program or the shell made it.
public struct LoggedSave: Hashable, Sendable {
  /// Its number, for ``Sandbox/revert(_:)``.
  public let number: Int
  /// When it was made.
  public let time: Date
  /// The login name of whoever made it.
  public let user: String
  /// What was given to `done`.
  public let note: String?
  /// The number of the save that it takes back.
  public let reverts: Int?
  /// How many records it changed.
  public let counts: Save.Counts
  /// Whether a crash has left it unknown if the save reached the database.
  public let isUncertain: Bool

  init(_ entry: LogEntry) {
    (number, time, user, note) = (entry.number, entry.time.date, entry.user, entry.note)
    (reverts, counts, isUncertain) = (entry.reverts, Save.Counts(entry.tally), entry.isUncertain)
  }
}
