import Foundation
internal import StetStore

/// Why a sandbox's work did not go through. The sandbox is still open, and the database is as it was.
public enum SaveError: LocalizedError, Hashable, Sendable, CustomStringConvertible {
  /// Records break rules. Correct them, and try again.
  case violations([RuleViolation])
  /// Others changed what you changed. Choose with ``Sandbox/resolve(_:)``.
  case conflicts([EditConflict])
  /// Others changed other fields of the records that you changed. The same call
  /// once more saves both. With ``Context/Options/merges`` this is never thrown.
  case changedMeanwhile([RecordChange])
  /// Another process has kept the database locked for longer than the timeout.
  case locked
  /// The save itself was refused, as by a trigger or in a read-only context.
  case rejected(reason: String)

  /// The description, for an alert.
  public var errorDescription: String? { description }

  /// One line that names the cause and, after a semicolon, the next step.
  public var description: String {
    func listing(_ items: [some CustomStringConvertible]) -> String {
      (items.first?.description ?? "") + (items.count > 1 ? ", and \(items.count - 1) more" : "")
    }
    return switch self {
    case .violations(let violations): "not saved: \(listing(violations)); correct that, or cancel"
    case .conflicts(let conflicts):
      "not saved: \(listing(conflicts)); edit the record afresh or, in a sandbox, resolve what conflicts() lists"
    case .changedMeanwhile(let changes):
      "not saved: others have changed \(listing(changes)); save again to keep both changes"
    case .locked: "not saved: \(StetError.locked)"
    case .rejected(let reason): reason
    }
  }
}
