import StetDrafts

/// Where one database's saves and proposals are kept: in a file, or on a server.
///
/// It only stores and finds them. `SaveLog` and `Proposals` know what they mean, once for both kinds.
package protocol History: AnyObject {
  /// For messages.
  var name: String { get }
  /// It differs once a file has been copied. Nil for one that never moves with its database.
  var identity: String? { get }
  /// Whether it may hold saves that an earlier stet made on a server, without looking at triggers' work.
  var mayHoldUnobservedSaves: Bool { get }
  /// Whether a save's record is written in the save's own transaction.
  var commitsWithDatabase: Bool { get }

  func access() throws -> HistoryAccess

  /// Does what may take long or ask a person, so that it need not be done while a save holds its locks.
  func prepareToWrite() throws

  /// Runs the database's commit of a save that has just been appended, and beside it the upkeep that this has left.
  func tidyUp(during commit: () throws -> Void) throws

  // MARK: Saves

  /// Oldest first, each with the values of `SaveColumn`.
  func saves(_ selection: SaveSelection) throws -> [[Value]]
  func lastSaveNumber() throws -> Int
  /// In the order of the saves, and of each one's chunks. At least one of the two is given.
  func forEachChunk(ofSave number: Int?, in table: String?, _ body: (Int, Chunk) throws -> Void)
    throws

  /// Stores a save durably, and closes its proposal. Returns its number, which is higher than that of
  /// every save stored before. Returns nil, with nothing stored, if the proposal is closed already.
  ///
  /// A later part of a batched save has a record and a state of its own. Those are numbered downwards from
  /// -1, so that the log has no gaps, and their chunks follow those of the save that they belong to.
  func append(_ save: NewSave, chunks: ((Chunk) throws -> Void) throws -> Void) throws -> Int?
  /// A save that is `saved` stays so. Returns false if its record has gone.
  func setState(_ state: SaveState, ofSave number: Int, token: Int64) throws -> Bool
  /// For a pending save that did not happen. Its proposal is open again.
  func withdrawSave(_ number: Int, token: Int64) throws

  // MARK: Proposals

  /// Oldest first, each with the values of `ProposalColumn`.
  func proposals(_ selection: ProposalSelection) throws -> [[Value]]
  /// Nil if there is no such proposal.
  func details(ofProposal number: Int) throws -> Value?
  /// Returns its number. Returns nil, with nothing stored, if the one that it replaces is closed already.
  func add(_ proposal: NewProposal) throws -> Int?
  /// Returns false if it is closed already.
  func reject(proposal number: Int, by user: String, note: String?) throws -> Bool

  // MARK: Forgetting

  func forget(_ erasure: Erasure, by user: String) throws
  /// Leaves no byte of what was forgotten, as far as that is in stet's hands.
  func scrub() throws
}

/// Who someone is to a history, and what they may do there.
package struct HistoryAccess {
  /// The name that the history itself gives to their work. Nil where it takes their word for it.
  package var name: String?
  package var readsSaves: Bool = true
  var mayForget: Bool = true

  package func requireMaySave() throws {
    guard readsSaves else { throw Refusal(.notGranted(role: name ?? "", to: .appendSaves)) }
  }

  package func requireMayForget() throws {
    guard mayForget else { throw Refusal(.notGranted(role: name ?? "", to: .forget)) }
  }
}

package enum SaveState: String, Sendable {
  /// Recorded, but not yet known to be in the database.
  case pending
  case saved
  /// The process died while saving, and the rows have changed again since.
  case uncertain
}

/// Only the last two give the later parts of batched saves.
package enum SaveSelection {
  case all
  case numbers(ClosedRange<Int>)
  case listed([Int])
  case changing(table: String)
  case reverting(Int)
  /// It may give others too.
  case applying(patch: String)
  case ofDraft(token: Int64)
  /// Every save settles these first, so a pending one is among the last: on a server, as many can be
  /// under way as there are writers.
  case recentlyPending
  /// With nil, of every save.
  case parts(ofSaves: [Int]?)

  var hasParts: Bool {
    switch self {
    case .recentlyPending, .parts: true
    default: false
    }
  }

  static let recentCount: Int = 16
}

package enum ProposalSelection {
  case all
  case open
  case number(Int)
  case ofDraft(token: Int64)
}

/// The values of a stored save, in their order.
enum SaveColumn: Int {
  case number, token, state, time, user, note, reverts, draft, inserted, updated, deleted
  case isForgotten, accepted, unrecorded, patches
  case proposal, isAmended, proposer, isAgentsProposal
  case partOf, batchSize, batchPause, rowsLeft
  /// The first of `StoredProvenance`'s.
  case provenance
}

/// The values of a stored proposal, in their order.
enum ProposalColumn: Int {
  case number, time, user, note, isAgents, inserted, updated, deleted, byteCount
  case closedBy, closingNote, save
  /// The first of `StoredProvenance`'s.
  case provenance
}

package struct NewSave {
  /// The names of `values`, which both kinds of history have as columns.
  static let columns: String = """
    token, time, note, reverts, draft, inserted, updated, deleted, accepted, unrecorded, patch, proposal, \
    amended, \(batchColumns.joined(separator: ", ")), place, role, marks
    """
  static let batchColumns: [String] = ["part_of", "batch_size", "batch_pause", "rows_left"]

  let values: [Value]
  let user: String
  let state: SaveState
  let proposal: Int?
  /// The batched save of which it is a later part.
  let partOf: Int?
}

package struct NewProposal {
  /// The names of `values`, which both kinds of history have as columns.
  static let columns: String =
    "time, note, agent, draft, inserted, updated, deleted, details, place, role, marks"

  let values: [Value]
  let user: String
  /// The proposal that it was made from, and closes.
  let replaced: Int?

  static func note(forReplacementBy number: Int) -> String { "replaced by proposal \(number)" }
}

/// Some rows of one table in a save, packed.
package struct Chunk {
  let tableName: String
  let layout: Value
  let rows: Value
  /// The number of its own record, if it is of a later part.
  var part: Int?
}

/// What `forget` removes, by the numbers of saves and proposals.
package struct Erasure {
  package var saves: [Int] = []
  /// These keep their rows.
  package var notesOfSaves: [Int] = []
  /// One that is open is closed.
  package var proposals: [Int] = []

  package init() {}

  var isEmpty: Bool { saves.isEmpty && notesOfSaves.isEmpty && proposals.isEmpty }
}

extension Value {
  init(number: Int?) {
    self = number.map { .integer(Int64($0)) } ?? .null
  }

  init(text: String?) {
    self = text.map(Value.init) ?? .null
  }

  init(flag: Bool) {
    self = .integer(flag ? 1 : 0)
  }

  var number: Int? { integer.map(Int.init) }
}

extension Chunk {
  /// The rows of a large save are cut into chunks of about this many bytes.
  static let usualSize: Int = 1 << 20

  var isLarge: Bool {
    if case .blob(let bytes) = rows { bytes.count >= Self.usualSize } else { false }
  }
}
