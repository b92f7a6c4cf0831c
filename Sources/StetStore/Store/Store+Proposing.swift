import StetDrafts
import StetEngine
import StetHistory

/// What `propose` has done.
package struct ProposalReport {
  /// Nil in a dry run.
  package let number: Int?
  package let tally: Tally
  /// The proposal that the sandbox was opened on, which is closed now.
  package let replaced: Int?
  /// Others' changes to other fields, which the proposal has taken in.
  package let merged: [RowChange]
}

extension Store {
  var proposals: Proposals { Proposals(beside: saveLog) }

  /// Stores the changes of the only open sandbox for someone else to save, and closes it.
  package func propose(note: String, typedLines: [String]) throws -> ProposalReport {
    try requireSandbox()
    guard depth == 1 else { throw Refusal(.proposeInNestedSandbox) }
    guard options.keepsHistory else { throw Refusal(.proposalsNeedHistory) }
    guard note.unicodeScalars.count <= Limits.proposalNoteLength else {
      throw Refusal(.proposalNoteTooLong)
    }
    try requireNotSavedAfterAll()
    let merged = try requireFitToPropose()
    var changes = try view.stack.top.revertedSaves.isEmpty ? proposedRows() : proposedReverts()
    changes.typedLines = typedLines
    changes.patches = view.stack.top.patches
    let tally = view.stack.topTally
    let replaced = view.stack.top.reviewedProposal?.number
    let number = options.isDryRun ? nil : try store(changes, note: note, replacing: replaced)
    drop()
    return ProposalReport(number: number, tally: tally, replaced: replaced, merged: merged)
  }

  /// A reviewer should meet only what has happened since the proposal. Returns what others had changed before.
  private func requireFitToPropose() throws -> [RowChange] {
    try judgeByNewRules()
    database.rest()
    return try reading {
      try requireCurrentTables()
      guard !isRenumbered else { throw Refusal(.renumbered) }
      let incoming = try Reconciler(view).takeIn(view.stack.heldRows)
      let reworked = try rework()
      let draft = view.stack.top
      if !draft.conflicts.isEmpty || !draft.violations.allSatisfy(\.concernsOnlyThisRole) {
        try view.requireUnblocked(asOutermost: true, incoming: incoming, reworked: reworked)
      }
      guard reworked.isEmpty else {
        throw SaveStop(
          problem: .notSaved(ProposalProblem.proposalWorkedOutAgain), isContention: true,
          incoming: incoming, reworked: reworked)
      }
      guard view.stack.top.hasChanges else { throw Refusal(.nothingToPropose) }
      return try Reconciler(view).merged(among: incoming)
    }
  }

  private func proposedRows() throws -> ProposedChanges {
    try reading { try ProposalWriter(of: view).changes() }
  }

  /// A revert does more than its rows tell, such as undo triggers' work. So the reviewer takes that from the
  /// history and not from the proposer, and the draft must be what the history gives, conflicts aside.
  private func proposedReverts() throws -> ProposedChanges {
    var changes = ProposedChanges()
    changes.revertedSaves = view.stack.top.revertedSaves.map(\.number)
    let replay = rehearsal()
    replay.drop()
    try replay.edit()
    for number in changes.revertedSaves { try replay.revert(logEntry(number)) }
    let mine = try reading(view.digestsOfEdits)
    let theirs = try replay.reading(replay.view.digestsOfEdits)
    guard mine == theirs || (mine.isSubset(of: theirs) && !replay.conflicts.isEmpty) else {
      throw Refusal(.revertWithOtherChanges)
    }
    return changes
  }

  private func store(_ changes: ProposedChanges, note: String, replacing replaced: Int?) throws
    -> Int
  {
    if let replaced { try withdrawFailedSave(of: openProposal(replaced)) }
    let heading = try reading {
      try Proposals.Heading(
        proposer: Proposer(name: authorName(), isAgent: options.isForAgent), note: note, time: now,
        tally: view.stack.topTally, provenance: provenanceOfStack(),
        draft: recovery?.token)
    }
    database.rest()
    do {
      try history.prepareToWrite()
      if let number = try proposals.add(changes, heading, replacing: replaced) { return number }
    } catch let refusal as Refusal
      where refusal.isAboutSharedHistory || refusal.cause is ProposalProblem
    {
      throw refusal
    } catch  where (error as? DatabaseError)?.isInterrupted != true {
      throw Refusal(.proposalNotStored(history: history.name, cause: error))
    }
    throw Refusal(.proposalJustClosed(number: replaced ?? 0))
  }
}
