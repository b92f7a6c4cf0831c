import Foundation
internal import StetDrafts
internal import StetStore
internal import StetValues

extension Context {
  /// Whether ``undo(acceptingRisks:)`` has a save to take back.
  public var canUndo: Bool { !commons.undoableSaves.isEmpty }

  /// Takes back the last save that was made through this context, whoever has saved since. Called again, it takes
  /// back the one before.
  ///
  /// - Returns: The save that takes it back, or nil if there was nothing to undo.
  /// - Throws: ``SaveError`` if later work is in the way. To settle that, use ``Sandbox/revert(_:)``.
  @discardableResult
  public func undo(acceptingRisks: Bool = false) throws -> Save? {
    guard workspace.store.options.keepsHistory else { throw StetError(.noHistoryToUndo) }
    guard let number = commons.undoableSaves.last else { return nil }
    let sandbox = try sandbox()
    sandbox.isUndoable = false
    try sandbox.revert(number)
    // Observers hear of the save at once, and may ask what is left to undo.
    commons.undoableSaves.removeLast()
    do { return try sandbox.done(acceptingRisks: acceptingRisks) } catch {
      commons.undoableSaves.append(number)
      throw error
    }
  }

  /// Removes from the history, for good, the values of each save that touched a record or one that was erased with it.
  ///
  /// Those saves can then no longer be taken back. Returns their numbers.
  @discardableResult
  public func forget<Subject: Model>(_ key: Key<Subject>) throws -> [Int] {
    let memories: Memories = try using {
      let table = try workspace.table(of: Subject.self)
      if let row = try workspace.row(key.raw, in: table) {
        return .row(table.table, key: table.table.keyFields.map { row.record[$0.column] })
      }
      guard table.ownIdentifier == nil || key.integer != nil else {
        throw StetError(.forgetByIdentifier(table: table.table.name))
      }
      guard let values = try workspace.values(of: key.raw, in: table) else {
        throw StetError.unknownUnsavedKey(key: key.description)
      }
      return .row(table.table, key: values.respelled)
    }
    return try forget(memories)
  }

  /// The same for one save.
  @discardableResult
  public func forget(save number: Int) throws -> [Int] {
    try forget(.save(number))
  }

  /// The same for the saves from before a time.
  @discardableResult
  public func forget(before date: Date) throws -> [Int] {
    guard let moment = Moment(date) else { throw StetError(.unusableValue(.dateOutOfRange)) }
    return try forget(.before(moment))
  }

  private func forget(_ memories: Memories) throws -> [Int] {
    let numbers = try StetError.translating {
      try workspace.store.forget(memories) { _ in }.saves.map(\.number)
    }
    // An undo must not skip a forgotten save and take back an earlier one.
    if let place = commons.undoableSaves.lastIndex(where: Set(numbers).contains) {
      commons.undoableSaves.removeSubrange(...place)
    }
    return numbers
  }
}
