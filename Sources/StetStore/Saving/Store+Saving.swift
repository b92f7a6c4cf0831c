import StetDrafts

extension Store {
  /// Tries to save the whole stack, and rolls that back. It throws what ``done(note:)`` would.
  public func check() throws -> SaveReport {
    try requireSandbox()
    let trial = StackView(catalog, stack: view.stack)
    _ = trial.takeJournal(continuing: false)
    try lease.reading {
      try requireCurrentTables()
      while trial.stack.depth > 1 {
        if !trial.stack.top.conflicts.isEmpty { try trial.requireUnblocked(asOutermost: true) }
        trial.apply(.fold)
      }
      let rows = trial.stack.top.changes.map(\.address) + trial.stack.top.violations.map(\.address)
      var seen: Set<RowAddress> = []
      _ = try Validator(trial).judge(rows.filter { seen.insert($0).inserted })
      try trial.requireUnblocked(asOutermost: true)
    }
    guard trial.stack.top.hasChanges else { return SaveReport() }
    return try write(trial, isTrial: true) { _, _ in }
  }

  func save(note: String?) throws -> SaveReport {
    try write(view, isTrial: false) { written, report in
      if options.isDryRun {
        try pretendSaved(written.staged)
      } else if options.keepsHistory {
        try commit(written, note: note, report: &report)
      } else {
        try lease.commit()
      }
      lastSavedRowid = connection.lastInsertedRowid
    }
  }

  /// Lays each row under the address that it would have in the file, having first left its old one.
  private func pretendSaved(_ changes: [RowChange]) throws {
    var (departures, arrivals): ([RowChange], [RowChange]) = ([], [])
    for change in changes {
      if let old = change.baseline {
        departures.append(RowChange(change.address, from: old, to: nil))
      }
      if let new = change.current {
        let address = try catalog.stored(change.address.table).address(of: new)
        arrivals.append(RowChange(address, from: nil, to: new))
      }
    }
    view.rebuild { $0.pretendSaved(departures + arrivals) }
  }

  /// Two files cannot commit as one, so the record is durable first and confirmed afterwards.
  private func commit(_ written: WrittenChanges, note: String?, report: inout SaveReport) throws {
    let log = saveLog
    var entry = LogEntry(
      time: now, user: userName, note: note, reverts: view.stack.top.revertedSave,
      tally: report.tally, draft: recovery?.token)
    try usingHistory { try log.record(&entry, written) }
    do { try lease.commit() } catch {
      connection.rollBack()
      // If this fails too, the next look at the history finds that the save did not happen.
      try? log.withdraw(entry)
      throw error
    }
    do { try log.confirm(&entry, written) } catch {
      report.warnings.append("the save is done, but \(history.name) could not confirm it: \(error)")
    }
    report.number = entry.number
  }

  private func usingHistory(_ body: () throws -> Void) throws {
    do { try body() } catch {
      if (error as? DatabaseError)?.isInterrupted == true { throw error }
      throw Refusal(
        "not saved: the history cannot be written to \(history.name) (\(HistoryFile.cause(of: error))); "
          + "mend that, or start stet with --no-history")
    }
  }

  /// Writes a view's only draft under the write lock. What `finish` does not commit is rolled back.
  private func write(
    _ view: StackView, isTrial: Bool, finish: (WrittenChanges, inout SaveReport) throws -> Void
  ) throws -> SaveReport {
    guard !options.isReadOnly else {
      throw Refusal(
        "not saved: stet was started with --read-only; keep the changes with patch, or cancel")
    }
    if let reason = catalog.mapping?.saveRefusal { throw Refusal(reason) }
    try requireFileInPlace()
    do {
      return try lease.writing {
        try requireCurrentTables()
        var report = SaveReport()
        if lease.mayBeStale {
          report.merged = try Reconciler(view).prepareSave(
            merging: options.merges, isTrial: isTrial)
        }
        if options.keepsHistory && !options.isDryRun && !isTrial {
          try usingHistory(saveLog.settlePendingSave)
        }
        guard view.stack.top.hasChanges else { return report }
        let pretended = view.stack.pretendedChanges
        if !pretended.isEmpty { try DraftWriter(catalog).restore(pretended) }
        let written = try DraftWriter(catalog).write(view.stack.top)
        try describe(written, in: &report)
        if let number = view.stack.top.revertedSave {
          report.warnings += leftovers(ofReverting: number, as: written)
        }
        try requireFileInPlace()
        try finish(written, &report)
        return report
      }
    } catch let error as DatabaseError {
      throw Self.explain(error, timeout: options.timeout)
    }
  }

  private func describe(_ written: WrittenChanges, in report: inout SaveReport) throws {
    report.tally = Tally(written.staged)
    report.cascades = try catalog.effects(of: written.staged.filter(\.origin.isCascade))
    report.triggers = try catalog.effects(of: written.triggerEffects)
    report.warnings = written.warnings
    guard report.tally.inserted > 0 else { return }
    report.inserted = written.staged.filter { $0.baseline == nil && $0.origin != .bookkeeping }
  }

  private static func explain(_ error: DatabaseError, timeout: Double) -> any Error {
    if error.isInterrupted { return error }
    if error.isLocked {
      let seconds = timeout == timeout.rounded() && timeout < 1e9 ? "\(Int(timeout))" : "\(timeout)"
      return SaveStop(
        description: "not saved: another process has kept the database locked for \(seconds) s; "
          + "try again, or wait longer with --timeout", isContention: true)
    }
    if let missing = error.explainingMissingCode { return Refusal("not saved: \(missing)") }
    return Refusal("not saved: \(error)" + (error.isAboutSQL ? "; check the table's triggers" : ""))
  }

  private func requireFileInPlace() throws {
    guard file?.isStillInPlace == false else { return }
    throw SaveStop(description: "not saved: " + Self.replacedFile, isContention: true)
  }

  static let replacedFile: String =
    "the file has been replaced or removed; keep the changes with patch, and start stet again"

  func requireCurrentTables() throws {
    guard let table = catalog.outdatedTables.first else { return }
    throw SaveStop(description: "not saved: " + table.outdatedMessage, isContention: true)
  }

  var userName: String {
    options.user ?? Self.loginName
  }

  private static let loginName: String =
    getpwuid(geteuid())?.pointee.pw_name.map { String(cString: $0) } ?? "uid \(geteuid())"
}
