import StetDrafts
import StetEngine

/// What can stand in the way of proposing, reviewing or rejecting.
package enum ProposalProblem: Cause {
  // Proposing
  case proposeInNestedSandbox
  case nothingToPropose
  case proposalNoteTooLong
  case proposalTooLarge
  case proposalsNeedHistory
  case proposalWorkedOutAgain
  case proposalRestsOnTriggers
  case triggersSeeRowTwice(row: String)
  case revertWithOtherChanges
  case mergeMissesRows(child: String, parent: String)
  case inexpressibleProposal
  case proposalNotStored(history: String, cause: any Error)

  // Reviewing
  case noSuchProposal(number: Int)
  case proposalSaved(number: Int, by: String, save: Int)
  case proposalRejected(number: Int, by: String, note: String?)
  case proposalForgotten(number: Int)
  case proposalJustClosed(number: Int)
  case unfitProposal(number: Int, cause: String)

  // What makes one unfit
  case damagedProposal
  case proposedTableGone(name: String)
  case proposedFieldGone(name: String, table: String)
  case proposedUnderOtherMapping
  case proposedRowTwice(row: String)

  // Saving
  case agentCannotSave
  case needsApproval
  case ownProposal(number: Int)
  case amendmentNeedsApproval(number: Int)

  package var description: String {
    switch self {
    case .proposeInNestedSandbox:
      "only the outermost sandbox can be proposed; close this one with done or cancel first"
    case .nothingToPropose: "this sandbox has no changes to propose; make some, or cancel"
    case .proposalNoteTooLong:
      "the note is past the limit of \(Limits.proposalNoteLength) characters; shorten it"
    case .proposalTooLarge:
      "the proposal is past the limit of \(Limits.proposalBytes >> 20) MiB; propose it in parts"
    case .proposalsNeedHistory: "proposals are kept in the history; start stet without --no-history"
    case .proposalWorkedOutAgain:
      "others have changed what this draft was worked out from, so it has been worked out again; see diff, and propose again"
    case .proposalRestsOnTriggers:
      "a value was worked out from rows that an earlier change's triggers may alter, and a proposal holds only values; propose each part by itself"
    case .triggersSeeRowTwice(let row):
      "\(row) is changed twice, and triggers could tell, but a proposal changes each row once; make its changes together, or propose each part by itself"
    case .revertWithOtherChanges:
      "a revert can only be proposed whole and by itself; take the other changes back with undo, and propose them afterwards"
    case .mergeMissesRows(let child, let parent):
      "this role may not read how \(child) refers to \(parent), so merge has not moved those rows; ask for that grant, or leave the merge to someone who has it"
    case .inexpressibleProposal:
      "these changes cannot be given as rows that a reviewer could check; propose them in smaller parts"
    case .proposalNotStored(let history, let cause):
      "the proposal cannot be written to \(history) (\((cause as? DatabaseError)?.message ?? "\(cause)")); see with review whether it has arrived, and if not, try again"
    case .noSuchProposal(let number):
      "there is no proposal \(number) that you can see; review lists the open ones"
    case .proposalSaved(let number, let user, let save):
      "proposal \(number) has been saved already, by \(user) as #\(save); review lists the open ones"
    case .proposalRejected(let number, let user, let note):
      "proposal \(number) has been rejected by \(user)\(note.map { " (\($0))" } ?? ""); review lists the open ones"
    case .proposalForgotten(let number):
      "proposal \(number) has been removed by forget; review lists the open ones"
    case .proposalJustClosed(let number):
      "someone else has just closed proposal \(number); cancel, and review \(number) says how"
    case .unfitProposal(let number, let cause):
      "proposal \(number) cannot be opened: \(cause); close it with reject \(number), and ask for a new one"
    case .damagedProposal: "it is damaged, or was not written by this version of stet"
    case .proposedTableGone(let name): "it changes \(name), which is not a table here"
    case .proposedFieldGone(let name, let table):
      "it sets \(name), which is not a field of \(table) that this role can see"
    case .proposedUnderOtherMapping:
      "only one of the two runs, the proposer's or this one, has --plain"
    case .proposedRowTwice(let row):
      "it would change \(row) twice, and a diff shows only the result"
    case .agentCannotSave:
      "nothing is ever saved under --mcp; hand the changes to a person with the propose tool, or cancel"
    case .needsApproval:
      "not saved: this database needs approval; make the changes in a sandbox, and hand them to someone else with propose NOTE"
    case .ownProposal(let number):
      "not saved: proposal \(number) is your own, and this database needs approval; cancel, and ask someone else to review it"
    case .amendmentNeedsApproval(let number):
      "not saved: this adds to proposal \(number), and this database needs approval; take that back with undo, or hand it all to someone else with propose NOTE"
    }
  }
}

extension Refusal {
  package init(_ problem: ProposalProblem) {
    self.init(cause: problem)
  }
}
