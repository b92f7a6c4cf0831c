import StetDrafts
import StetEngine
import StetValues

extension Table {
  /// The fields that a script may set. Refuses a goal that differs where no command can reach, as a
  /// revert may.
  func settableFields(for goal: RowChange) throws -> [Field] {
    guard let record = goal.current else { return [] }
    let settable = fields.filter { $0.restriction == nil }
    if isPlain {
      try refuseKeysThatOnlyTheEngineGives(in: record, after: goal.baseline)
      return settable
    }
    let needed = columnsToSet(for: goal, in: record)
    if goal.origin.retraction == nil {
      for field in needed.compactMap(field(at:)) { try refuseIfRestricted(field) }
    }
    guard Set(needed).isSubset(of: settable.map(\.column)) else {
      throw Refusal(.inexpressiblePatch)
    }
    return settable
  }

  /// A revert puts such a key back, but no command can.
  private func refuseKeysThatOnlyTheEngineGives(in record: Record, after baseline: Record?) throws {
    for field in fields where stored.columns[field.column].generator == nil {
      // A hidden rowid is no data, so a script may leave it to the engine.
      if stored.hasHiddenRowid && isRowid(field) { continue }
      let value = record[field.column]
      if value.integer != nil && value != baseline?[field.column] { try refuseIfRestricted(field) }
    }
  }

  /// In a mapped store: those that would not come out right by themselves.
  private func columnsToSet(for goal: RowChange, in record: Record) -> [Int] {
    guard goal.isInsert else { return goal.without(impliedColumns).changedColumns.ascending }
    return fields.map(\.column).filter { column in
      record[column].unsavedNumber == nil && record[column] != presets[column] ?? .null
    }
  }

  private func refuseIfRestricted(_ field: Field) throws {
    guard let restriction = field.restriction else { return }
    throw Refusal(.patchOfRestrictedField(name: "\(name).\(field.name)", restriction))
  }
}
