import StetDrafts
import StetEngine
import StetHistory
import StetValues

package typealias Proposal = StetHistory.Proposal

/// What a reviewer is told of a proposal, beside its diff.
package struct Review {
  package let proposal: Proposal
  /// Nil if it was made on the database that is open.
  package let elsewhere: Elsewhere?
  /// What its proposer says was typed.
  package let typedLines: [String]
  package let revertedSaves: [Int]
  package let holdsCopy: Bool
}

/// The proposal that a save is to close.
struct Approval {
  let proposal: Proposal
  let elsewhere: Elsewhere?
  /// Whether the draft does anything that was not proposed, and whether it leaves anything out.
  let adds: Bool
  let omits: Bool

  var saved: SavedProposal {
    SavedProposal(number: proposal.number, proposer: proposal.proposer, isAmended: adds || omits)
  }
}

extension Store {
  /// Oldest first. Someone who may only propose sees only their own.
  package func openProposals() throws -> [Proposal] {
    guard options.keepsHistory else { throw Refusal(.proposalsNeedHistory) }
    return try reading(proposals.open)
  }

  /// Opens a proposal as the outermost sandbox. Rows that have changed since are ``conflicts``.
  package func review(_ number: Int) throws -> Review {
    guard depth == 0 else { throw Refusal(.sandboxOpen) }
    let proposal = try openProposal(number)
    try push(nil, currentTable: nil)
    do {
      let elsewhere = try reading { try proposals.elsewhere(of: proposal) }
      let changes = try proposals.changes(of: proposal)
      try stage(changes)
      view.apply(.review(ReviewedProposal(number: number, edits: try reading(view.digestsOfEdits))))
      return Review(
        proposal: proposal, elsewhere: elsewhere, typedLines: changes.typedLines,
        revertedSaves: changes.revertedSaves, holdsCopy: changes.holdsCopy)
    } catch {
      drop()
      guard Self.isFaultOfProposal(error) else { throw error }
      throw Refusal(.unfitProposal(number: number, cause: (error as? Refusal)?.gist ?? "\(error)"))
    }
  }

  /// For an error in reading or staging one: whether the connection, a lock or a grant is not to blame.
  static func isFaultOfProposal(_ error: any Error) -> Bool {
    if let error = error as? DatabaseError { return error.isAboutSQL }
    let cause = (error as? Refusal)?.cause
    switch cause as? Problem {
    case .restricted?, .keyChanged?, .valueTooLong?, .cannotGenerate?, .unsavedRowGone?,
      .noSuchSave?,
      .forgottenSave?, .revertedTableGone?, .columnGone?:
      return true
    default: return cause is ProposalProblem || cause is UnfitValue
    }
  }

  func stage(_ changes: ProposedChanges) throws {
    for number in changes.revertedSaves { try revert(logEntry(number)) }
    if !changes.commands.isEmpty {
      try reading {
        var stager = try ProposalStager(changes, in: view, merges: options.merges)
        try stager.stage()
        use(stager.firstTable?.name)
      }
    }
    changes.patches.forEach(notePatch)
  }

  /// Closes a proposal unsaved. A dry run only makes sure that it could.
  package func reject(_ number: Int, note: String?) throws {
    guard !options.isReadOnly else { throw Refusal(.historyOffLimits) }
    let proposal = try openProposal(number)
    guard !options.isDryRun else { return }
    try withdrawFailedSave(of: proposal)
    database.rest()
    guard try history.reject(proposal: number, by: authorName(), note: note) else {
      _ = try openProposal(number)
      throw Refusal(.proposalJustClosed(number: number))
    }
  }

  func openProposal(_ number: Int) throws -> Proposal {
    guard options.keepsHistory else { throw Refusal(.proposalsNeedHistory) }
    guard let proposal = try reading({ try proposals.proposal(number) }) else {
      throw Refusal(.noSuchProposal(number: number))
    }
    guard let closure = proposal.closure else { return proposal }
    if proposal.isForgotten && closure.save == nil {
      throw Refusal(.proposalForgotten(number: number))
    }
    throw Refusal(
      closure.save.map { .proposalSaved(number: number, by: closure.user, save: $0) }
        ?? .proposalRejected(number: number, by: closure.user, note: closure.note))
  }

  /// A reviewer who died before the commit has left the proposal closed in the history.
  func withdrawFailedSave(of proposal: Proposal) throws {
    if let save = proposal.failedSave { try settleSaves(.numbers(save...save)) }
  }

  // MARK: Saving one

  /// Nil unless the outermost sandbox holds a proposal, which must still be open.
  func approval() throws -> Approval? {
    guard let reviewed = view.stack.top.reviewedProposal else { return nil }
    let proposal = try openProposal(reviewed.number)
    return try reading {
      let edits = try view.digestsOfEdits()
      return Approval(
        proposal: proposal, elsewhere: try proposals.elsewhere(of: proposal),
        adds: !edits.isSubset(of: reviewed.edits), omits: !reviewed.edits.isSubset(of: edits))
    }
  }

  /// For a caller that has something to ask of a person before `done`, and should not ask in vain.
  package func requireMaySave() throws {
    try requireMaySave(approval())
  }

  /// Leaving a part of a proposal out is no change that anybody has made alone.
  func requireMaySave(_ approval: Approval?) throws {
    guard !options.isForAgent else { throw Refusal(.agentCannotSave) }
    guard options.needsApproval, !options.isDryRun else { return }
    guard let approval else { throw Refusal(.needsApproval) }
    let (number, proposer) = (approval.proposal.number, approval.proposal.proposer)
    guard try proposer.isAgent || proposer.name != authorName() else {
      throw Refusal(.ownProposal(number: number))
    }
    guard !approval.adds else { throw Refusal(.amendmentNeedsApproval(number: number)) }
  }
}
