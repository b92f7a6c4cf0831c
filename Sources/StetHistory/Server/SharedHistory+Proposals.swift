import StetDrafts
import StetPostgres

extension SharedHistory {
  /// Thrown so that the transaction that met it is rolled back.
  private struct ClosedAlready: Error {}

  package func proposals(_ selection: ProposalSelection) throws -> [[Value]] {
    let (condition, arguments): (String, [Value]) =
      switch selection {
      case .all: ("true", [])
      case .open: ("closed_by IS NULL", [])
      case .number(let number): ("number = $2", [Value(number: number)])
      case .ofDraft(let token): ("draft = $2", [.integer(token)])
      }
    let sql = """
      SELECT number, time, author, p.note, agent, inserted, updated, deleted, length(details),
        closed_by, c.note, save, place, role, marks, NULL
      FROM stet.proposal p LEFT JOIN stet.closed_proposal c ON c.proposal = p.number
      WHERE database = $1 AND \(condition) ORDER BY number
      """
    return try rows(sql, arguments, to: .readProposals)
  }

  package func details(ofProposal number: Int) throws -> Value? {
    let sql = "SELECT details FROM stet.proposal WHERE database = $1 AND number = $2"
    return try rows(sql, [Value(number: number)], to: .readProposals).first?[0]
  }

  package func add(_ proposal: NewProposal) throws -> Int? {
    let insert = Statement(
      """
      INSERT INTO stet.proposal(database, \(NewProposal.columns))
      VALUES ($1, \(Self.markers(for: proposal.values, after: 1))) ON CONFLICT DO NOTHING RETURNING number
      """, [try database()] + proposal.values)
    return try unlessProposalIsClosed {
      try writing(to: proposal.replaced == nil ? .propose : .closeProposals) { session in
        let number = try insertNumbered(insert, in: session)
        if let replaced = proposal.replaced {
          let note = NewProposal.note(forReplacementBy: number)
          try close(proposal: replaced, bySave: nil, note: note, in: session)
        }
        return number
      }
    }
  }

  package func reject(proposal number: Int, by user: String, note: String?) throws -> Bool {
    try unlessProposalIsClosed {
      try writing(to: .closeProposals) {
        try close(proposal: number, bySave: nil, note: note, in: $0)
      }
    } != nil
  }

  /// Only inside `unlessProposalIsClosed`.
  func close(proposal number: Int, bySave save: Int?, note: String?, in session: PlainSession)
    throws
  {
    let closed = try session.run([Self.closure(of: number, bySave: save, note: note)])
    guard !closed.isEmpty else { throw ClosedAlready() }
  }

  func unlessProposalIsClosed<Result>(_ body: () throws -> Result) throws -> Result? {
    do { return try body() } catch is ClosedAlready { return nil }
  }

  /// It gives a row unless the proposal is closed, or someone else is just closing it.
  static func closure(of number: Int, bySave save: Int?, note: String?) -> Statement {
    Statement(
      """
      INSERT INTO stet.proposal_closure(proposal, attempt, save, note)
      SELECT $1, (SELECT count(*) FROM stet.proposal_closure WHERE proposal = $1), $2::bigint, $3::text
      WHERE NOT EXISTS (SELECT FROM stet.closed_proposal WHERE proposal = $1)
      ON CONFLICT DO NOTHING RETURNING proposal
      """, [Value(number: number), Value(number: save), Value(text: note)])
  }
}
