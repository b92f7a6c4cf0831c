import StetDrafts
import StetEngine
import StetValues

/// One save in the history.
public struct LogEntry: Sendable {
  public package(set) var number: Int = 0
  package let time: Moment
  public let user: String
  public let note: String?
  /// The number of the save that this one takes back.
  public let reverts: Int?
  public private(set) var tally: Tally
  /// The token of the draft that it came from.
  let draft: Int64?
  /// Tells it from a later save that got its number. It is the engine's receipt, if there is one.
  var token: Int64 = .random(in: 1...Int64.max)
  var state: SaveState = .pending
  /// Whether its values have been removed, so that it cannot be reverted.
  public internal(set) var isForgotten: Bool = false

  /// Nil for a save of an earlier format.
  package var provenance: Provenance?
  /// Nil if it was made on the database that is open.
  package internal(set) var elsewhere: Elsewhere?
  /// The risks in spite of which it was saved, in words. Nil if there were none.
  package var accepted: [String]?
  /// The ids of the patches that it applied, or that its draft was written to.
  package var patches: [String] = []
  /// Nil unless it was made by saving a proposal.
  package var proposal: SavedProposal?
  /// The tables in which triggers changed rows that it does not hold.
  package internal(set) var unrecorded: [UnrecordedTable] = []
  /// False for a save that an earlier stet made on a server, where it did not look at triggers' work.
  package internal(set) var wasObserved: Bool = true

  /// Nil unless it was saved in parts.
  package var batch: SavedBatch?

  package init(
    time: Moment, user: String, note: String?, reverts: Int?, tally: Tally, draft: Int64?
  ) {
    (self.time, self.user, self.note) = (time, user, note)
    (self.reverts, self.tally, self.draft) = (reverts, tally, draft)
  }

  public var isUncertain: Bool { state == .uncertain }

  /// Makes one entry of a batched save. The parts come in their order.
  mutating func absorb(_ part: LogEntry) {
    tally.add(part.tally)
    batch?.laterParts.insert(part.number)
    if part.isUncertain { state = .uncertain } else { batch?.rowsLeft = part.batch?.rowsLeft }
    if let risks = part.accepted {
      accepted = (accepted ?? []) + risks.filter { accepted?.contains($0) != true }
    }
    unrecorded += part.unrecorded.filter { table in
      !unrecorded.contains {
        $0.lastingName == table.lastingName && $0.isAppending == table.isAppending
      }
    }
  }
}

/// What the record of one part of a batched save holds, or its entry of them all.
package struct SavedBatch: Sendable {
  package let batching: Batching
  /// The number of the save, in the record of a later part.
  package let partOf: Int?
  /// How many of the draft's rows were still to be saved. Nil if it is not even sure that any was.
  package internal(set) var rowsLeft: Int?
  package internal(set) var laterParts: Set<Int> = []

  package init(_ batching: Batching, partOf: Int?, rowsLeft: Int?) {
    self.batching = batching
    self.partOf = partOf
    self.rowsLeft = rowsLeft
  }
}

/// What a save knows of the proposal that it came from.
package struct SavedProposal: Sendable {
  package let number: Int
  package let proposer: Proposer
  /// Whether its reviewer saved anything more, less or else.
  package let isAmended: Bool

  package init(number: Int, proposer: Proposer, isAmended: Bool) {
    self.number = number
    self.proposer = proposer
    self.isAmended = isAmended
  }
}

package struct Proposer: Sendable, CustomStringConvertible {
  package let name: String
  /// Whether the proposal came through `--mcp`.
  package let isAgent: Bool

  package init(name: String, isAgent: Bool) {
    self.name = name
    self.isAgent = isAgent
  }

  package var description: String { isAgent ? "an agent as \(name)" : name }
}

package struct UnrecordedTable: Sendable {
  package let name: String
  package let lastingName: String
  /// Whether rows were only added.
  package let isAppending: Bool

  var packed: [Value] { [Value(name), Value(lastingName), .integer(isAppending ? 1 : 0)] }

  static func all(packedIn value: Value) throws -> [UnrecordedTable] {
    let values = value.isNull ? [] : try Record(stored: value).values
    return try stride(from: 0, to: values.count, by: 3).map { start in
      guard start + 2 < values.count, let name = values[start].string,
        let lastingName = values[start + 1].string
      else { throw Refusal(.damagedHistory) }
      return UnrecordedTable(
        name: name, lastingName: lastingName, isAppending: values[start + 2] == .integer(1))
    }
  }
}
