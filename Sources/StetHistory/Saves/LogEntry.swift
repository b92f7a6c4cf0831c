import StetDrafts
import StetValues

/// One save in the history.
public struct LogEntry: Sendable {
  enum State: String {
    /// Recorded, but not yet known to be in the database.
    case pending
    case saved
    /// The process died while saving, and the rows have changed again since.
    case uncertain
  }

  public package(set) var number: Int = 0
  package let time: Moment
  public let user: String
  public let note: String?
  /// The number of the save that this one takes back.
  public let reverts: Int?
  public let tally: Tally
  /// The token of the draft that it came from.
  let draft: Int64?
  /// Tells it from a later save that got its number. It is the engine's receipt, if there is one.
  var token: Int64 = .random(in: 1...Int64.max)
  var state: State = .pending
  /// Whether its values have been removed, so that it cannot be reverted.
  public internal(set) var isForgotten: Bool = false

  package init(
    time: Moment, user: String, note: String?, reverts: Int?, tally: Tally, draft: Int64?
  ) {
    (self.time, self.user, self.note) = (time, user, note)
    (self.reverts, self.tally, self.draft) = (reverts, tally, draft)
  }

  public var isUncertain: Bool { state == .uncertain }
}
