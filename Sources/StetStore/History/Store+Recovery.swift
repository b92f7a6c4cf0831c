import StetDrafts

/// Work that a shell left behind when it died.
package struct AbandonedDraft {
  package let number: Int
  package let time: Moment
  package let user: String
  package let summary: String
  /// Whether its shell died while saving it, and it is unknown if the save happened.
  package let isUncertain: Bool
  let claim: DraftClaim
}

extension Store {
  /// From now on ``checkpoint(summary:)`` keeps the stack on disk, where that is allowed.
  package func enableRecovery() {
    guard file != nil, options.keepsHistory, !options.isReadOnly, !options.isDryRun else { return }
    recovery = recovery ?? Recovery(view, in: history)
  }

  /// Stores what has happened to the stack since the last call.
  package func checkpoint(summary: String) throws {
    do {
      try recovery?.checkpoint(user: userName, time: now, summary: summary)
    } catch {
      throw Refusal(
        "the draft would not survive a crash: \(history.name) cannot be written "
          + "(\(HistoryFile.cause(of: error))); keep it with patch")
    }
  }

  /// The drafts that no running shell holds. Each is held for as long as its value lives.
  package func abandonedDrafts() throws -> [AbandonedDraft] {
    guard file != nil, options.keepsHistory else { return [] }
    let rows = try history.rows(
      "SELECT number, token, time, user, summary FROM draft ORDER BY number")
    return try rows.compactMap { row in
      guard let token = row[1].integer, let claim = try DraftClaim(token, in: history) else {
        return nil
      }
      let save = try lease.reading { try saveLog.entries(where: "draft = ?", [row[1]]) }.last
      let isStored =
        try !history.rows("SELECT 1 FROM draft WHERE token = ?", [row[1]]).isEmpty
      guard isStored, save?.state != .saved else {
        try claim.discardDraft()
        return nil
      }
      let time = Moment(unixMicroseconds: row[2].integer ?? 0)
      guard time.hasFourDigitYear else { throw Refusal.damagedHistory }
      return AbandonedDraft(
        number: Int(row[0].integer ?? 0), time: time, user: row[3].string ?? "",
        summary: row[4].string ?? "", isUncertain: save != nil, claim: claim)
    }
  }

  /// Lets go of the stored draft, so that it is offered again whatever becomes of the stack.
  package func releaseStoredDraft() {
    if recovery?.token != nil { recovery = Recovery(view, in: history) }
  }

  package func discard(_ draft: AbandonedDraft) throws {
    try draft.claim.discardDraft()
  }

  /// Rebuilds a draft's whole stack, and takes in what has been saved since. Returns those changes.
  package func resume(_ draft: AbandonedDraft) throws -> [RowChange] {
    guard depth == 0 else { throw Refusal("a sandbox is open; close it with done or cancel first") }
    guard view.stack.tables.isEmpty else {
      throw Refusal("a dry run has changed rows; resume first")
    }
    return try lease.reading {
      var decoder = EventDecoder(catalog)
      let sql = "SELECT event FROM draft_event WHERE draft = ? ORDER BY position"
      try history.forEachRow(sql, [.integer(draft.claim.token)]) {
        try decoder.read(Record(stored: $0[0]))
      }
      do {
        try replay(decoder)
        enableRecovery()
        recovery?.adopt(draft.claim)
        lease.mayBeStale = true
        let incoming = try Reconciler(view).takeIn(view.stack.heldRows)
        for change in view.stack.top.changes
        where draft.isUncertain && view.stack.top.conflicts[change.address] == nil {
          view.apply(.mark(change.address, Conflict(.uncertain, original: change.baseline)))
        }
        return incoming
      } catch {
        // The stored draft stays for another try.
        view.rebuild { $0 = DraftStack() }
        recovery = recovery.map { _ in Recovery(view, in: history) }
        throw error
      }
    }
  }

  /// Violations are not stored, so each level is judged before the next that stays open covers it.
  func replay(_ decoder: EventDecoder) throws {
    let (events, withdrawals) = (decoder.events, decoder.withdrawals)
    var lastingPushes: [Int] = []
    for (index, event) in events.enumerated() {
      switch event {
      case .push where lastingPushes.count < Limits.nestedSandboxes: lastingPushes.append(index)
      case .fold where lastingPushes.count > 1, .drop where !lastingPushes.isEmpty:
        lastingPushes.removeLast()
      case .push, .fold, .drop: throw Refusal.damagedHistory
      default: break
      }
    }
    for (index, event) in events.enumerated() {
      if lastingPushes.contains(index) { try judgeTop() }
      view.apply(event)
      guard withdrawals.contains(index) else { continue }
      // No trigger may see a change that was given up, so only the net result is kept.
      let net = view.stack.top.changes
      view.apply(.rewind)
      view.apply(.stage(net.filter { !$0.origin.isCascade } + net.filter(\.origin.isCascade)))
    }
    guard depth > 0 else { throw Refusal.damagedHistory }
    try judgeTop()
  }

  private func judgeTop() throws {
    _ = try Validator(view).judge(step: catalog.groups(of: view.stack.top.changes))
  }
}
