import StetDrafts
import StetSQLite
import StetValues

extension HistoryFile {
  package func proposals(_ selection: ProposalSelection) throws -> [[Value]] {
    guard try hasFormat(atLeast: 4) else { return [] }
    let (condition, arguments): (String, [Value]) =
      switch selection {
      case .all: ("true", [])
      case .open: ("closed_by IS NULL", [])
      case .number(let number): ("number = ?", [Value(number: number)])
      case .ofDraft(let token): ("draft = ?", [.integer(token)])
      }
    let sql = """
      SELECT number, time, user, note, agent, inserted, updated, deleted, length(details),
        closed_by, closing_note, save, \(Format.provenanceColumns.commaSeparated)
      FROM proposal WHERE \(condition) ORDER BY number
      """
    return try rows(sql, arguments)
  }

  package func details(ofProposal number: Int) throws -> Value? {
    try rows("SELECT details FROM proposal WHERE number = ?", [Value(number: number)]).first?[0]
  }

  package func add(_ proposal: NewProposal) throws -> Int? {
    try writing(isDurable: true) { connection in
      if let replaced = proposal.replaced, try !isOpen(proposal: replaced) { return nil }
      let sql = """
        INSERT INTO proposal(user, history_file, \(NewProposal.columns))
        VALUES (?, ?, \(proposal.values.map { _ in "?" }.commaSeparated))
        """
      try connection.run(sql, [Value(proposal.user), Value(text: identity)] + proposal.values)
      let number = Int(connection.lastInsertedRowid)
      if let replaced = proposal.replaced {
        let note = NewProposal.note(forReplacementBy: number)
        try markClosed(proposal: replaced, by: proposal.user, note: note, on: connection)
      }
      return number
    }
  }

  package func reject(proposal number: Int, by user: String, note: String?) throws -> Bool {
    try writing(isDurable: true) { connection in
      guard try isOpen(proposal: number) else { return false }
      try markClosed(proposal: number, by: user, note: note, on: connection)
      return true
    }
  }

  func isOpen(proposal number: Int) throws -> Bool {
    let sql = "SELECT 1 FROM proposal WHERE number = ? AND closed_by IS NULL"
    return try !rows(sql, [Value(number: number)]).isEmpty
  }

  private func markClosed(
    proposal number: Int, by user: String, note: String?, on connection: Connection
  )
    throws
  {
    try connection.run(
      "UPDATE proposal SET closed_by = ?, closing_note = ? WHERE number = ?",
      [Value(user), Value(text: note), Value(number: number)])
  }
}
