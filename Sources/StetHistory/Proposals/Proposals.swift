import StetDrafts
import StetEngine
import StetValues

/// Changes that wait for someone else to save them, or once did.
package struct Proposal {
  package struct Closure {
    package let user: String
    package let note: String?
    /// Nil for a rejection.
    package let save: Int?
  }

  package let number: Int
  package let proposer: Proposer
  package let note: String?
  /// These two are the proposer's word, and nil if that cannot be read.
  package let time: Moment?
  package let tally: Tally?
  /// Nil while it is open.
  package fileprivate(set) var closure: Closure?
  /// A save of it that is recorded as pending, and did not happen.
  package fileprivate(set) var failedSave: Int?
  fileprivate let byteCount: Int
  fileprivate let provenance: ArraySlice<Value>

  package var isForgotten: Bool { byteCount == 0 }

  /// It takes any values, so that one damaged proposal hides no other and can still be rejected.
  fileprivate init(stored row: [Value]) {
    let value = { (column: ProposalColumn) in row[column.rawValue] }
    number = value(.number).number ?? 0
    proposer = Proposer(name: value(.user).string ?? "", isAgent: value(.isAgents).number == 1)
    note = value(.note).string
    time = value(.time).integer.map { Moment(unixMicroseconds: $0) }.flatMap {
      $0.hasFourDigitYear ? $0 : nil
    }
    tally = Tally(stored: [value(.inserted), value(.updated), value(.deleted)])
    closure = value(.closedBy).string.map {
      Closure(user: $0, note: value(.closingNote).string, save: value(.save).number)
    }
    byteCount = value(.byteCount).number ?? 0
    provenance = row[ProposalColumn.provenance.rawValue...]
  }
}

/// The proposals in a history.
package struct Proposals {
  /// What is stored beside the changes.
  package struct Heading {
    package let proposer: Proposer
    package let note: String
    package let time: Moment
    package let tally: Tally
    package let provenance: Provenance
    /// The token of the draft that it comes from.
    package let draft: Int64?

    package init(
      proposer: Proposer, note: String, time: Moment, tally: Tally, provenance: Provenance,
      draft: Int64?
    ) {
      self.proposer = proposer
      self.note = note
      self.time = time
      self.tally = tally
      self.provenance = provenance
      self.draft = draft
    }
  }

  private let log: SaveLog
  private var history: any History { log.history }

  package init(beside log: SaveLog) {
    self.log = log
  }

  /// Oldest first.
  package func all() throws -> [Proposal] {
    try history.proposals(.all).map(Proposal.init)
  }

  /// Those whose reviewers died before the commit are among them.
  package func open() throws -> [Proposal] {
    var open = try history.proposals(.open).map(Proposal.init)
    if try history.access().readsSaves {
      let reopened = try log.failedSaves().compactMap(\.proposal?.number).compactMap(proposal)
      open += reopened.filter { $0.failedSave != nil }
    }
    return open.sorted { $0.number < $1.number }
  }

  package func proposal(_ number: Int) throws -> Proposal? {
    guard var proposal = try history.proposals(.number(number)).first.map(Proposal.init) else {
      return nil
    }
    if let save = proposal.closure?.save, try history.access().readsSaves,
      try log.entry(save) == nil
    {
      proposal.closure = nil
      proposal.failedSave = save
    }
    return proposal
  }

  package func changes(of proposal: Proposal) throws -> ProposedChanges {
    guard proposal.byteCount <= Limits.proposalBytes else { throw Refusal(.damagedProposal) }
    return try ProposedChanges(packed: history.details(ofProposal: proposal.number) ?? .null)
  }

  /// Nil if it was made on the database that is open.
  package func elsewhere(of proposal: Proposal) throws -> Elsewhere? {
    guard case .blob(let marks)? = proposal.provenance.dropFirst(2).first,
      Record(packed: marks) != nil, let stored = try StoredProvenance(proposal.provenance)
    else { throw Refusal(.damagedProposal) }
    return try stored.elsewhere(than: log.view, in: history)
  }

  /// Returns its number, or nil if the proposal that it is to replace is closed already.
  package func add(_ changes: ProposedChanges, _ heading: Heading, replacing replaced: Int?) throws
    -> Int?
  {
    let tally = heading.tally
    let values: [Value] = [
      .integer(heading.time.unixMicroseconds), Value(heading.note),
      Value(flag: heading.proposer.isAgent), heading.draft.map(Value.integer) ?? .null,
      Value(number: tally.inserted), Value(number: tally.updated), Value(number: tally.deleted),
      try changes.packed(),
    ]
    return try history.add(
      NewProposal(
        values: values + StoredProvenance.values(of: heading.provenance),
        user: heading.proposer.name, replaced: replaced))
  }
}
