import StetDrafts
import StetEngine

/// What can stand in the way of a history on a server.
enum SharedHistoryProblem: Cause {
  case historyUnreachable(cause: Refusal)
  case foreignSchema(place: String)
  case notGranted(role: String, to: HistoryAction)
  case historyBusy

  var description: String {
    switch self {
    case .historyUnreachable(let cause):
      "the shared history cannot be reached (\(cause.gist)); check the URI that --history or the named database gives"
    case .foreignSchema(let place):
      "the schema stet of \(place) is not a history of stet's; keep the history in another database"
    case .notGranted(let role, .createHistory):
      "there is no shared history yet, and the role \(role) may not create one; the database's owner can, by running the output of stet --generate history"
    case .notGranted(let role, .forget):
      "the role \(role) does not own the shared history, and only its owner can forget; ask the owner"
    case .notGranted(let role, .closeProposals):
      "the role \(role) may not close a proposal in the shared history; ask an editor to reject it, and propose anything else from a new sandbox"
    case .notGranted(let role, let action):
      "the role \(role) may not \(action.rawValue) the shared history; "
        + (action == .appendSaves ? "hand the changes over with propose, or " : "")
        + "ask its owner for the grants on the manual's page Teams"
    case .historyBusy: "others kept taking the shared history's next number; try again"
    }
  }
}

/// Each raw value completes "may not … the shared history".
package enum HistoryAction: String, Sendable {
  case useHistory = "use"
  case createHistory = "create"
  case readSaves = "read the saves in"
  case appendSaves = "record a save in"
  case readProposals = "read proposals in"
  case propose = "add a proposal to"
  case closeProposals = "close a proposal in"
  case forget = "forget anything in"
}

extension Refusal {
  init(_ problem: SharedHistoryProblem) {
    self.init(cause: problem)
  }

  /// Whether its words say all that there is to say about a history that cannot be written.
  package var isAboutSharedHistory: Bool { cause is SharedHistoryProblem }
}
