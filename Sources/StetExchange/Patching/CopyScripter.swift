import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Writes the instruction for the rows of a `copy`. They have their keys, so none has to wait for another.
struct CopyScripter {
  private let rehearsal: Rehearsal
  private var view: StackView { rehearsal.view }

  init(_ rehearsal: Rehearsal) {
    self.rehearsal = rehearsal
  }

  /// All the `copies` have the same marks.
  func write(_ copies: [RowChange]) throws {
    var changes: [RowChange] = []
    var parts: [Patch.Instruction] = []
    for copy in copies {
      try Interruption.check()
      let table = try rehearsal.catalog.table(showing: copy)
      let before = try rehearsal.record(at: copy.address)
      guard let record = try rehearsal.goal(after: copy).current, record != before else { continue }
      changes.append(RowChange(copy.address, from: before, to: record, origin: copy.origin))
      parts.append(
        try before.map { try update(Row(copy.address.id, $0), to: record, in: table) }
          ?? insert(record, into: table))
    }
    try rehearsal.stage(changes)
    rehearsal.instructions.append(.copy(parts, marks: copies.first?.marksOfCopy ?? []))
  }

  private func insert(_ record: Record, into table: Table) throws -> Patch.Instruction {
    let fields = table.givenFields.filter { field in
      let value = record[field.column]
      let isOwnKey = table.isRowid(field) && value.unsavedNumber != nil
      // A field that is left out is NULL, unless it has a default.
      return !isOwnKey && (!value.isNull || field.defaultText != nil)
    }
    return .insert(table, try assignments(of: fields, in: record))
  }

  private func update(_ row: Row, to record: Record, in table: Table) throws -> Patch.Instruction {
    let fields = table.givenFields.filter { row.record[$0.column] != record[$0.column] }
    guard var visit = try view.visit(to: row, in: table),
      fields.allSatisfy({ $0.restriction == nil })
    else { throw Refusal(.inexpressiblePatch) }
    visit.isFirst = !row.id.isUnsaved && rehearsal.claimCheck(of: RowAddress(table.id, row.id))
    return .update(visit, try assignments(of: fields, in: record))
  }

  /// A later command may have made a copied row refer to a new one, which comes in another order here.
  private func assignments(of fields: [Field], in record: Record) throws -> [Patch.Assignment] {
    try fields.map { field in
      var assignment = Patch.Assignment(field: field, value: record[field.column])
      guard let number = assignment.value.unsavedNumber else { return assignment }
      guard number <= view.stack.lastUnsavedNumber else { throw Refusal(.inexpressiblePatch) }
      assignment.kind = .reference
      return assignment
    }
  }
}

extension Table {
  fileprivate var givenFields: [Field] {
    fields.filter { stored.columns[$0.column].generator == nil }
  }
}

extension RowChange {
  /// What a save must know of a copied row, besides that it is one.
  var marksOfCopy: Retraction {
    origin.retraction?.intersection([.takesDefaults, .countedAlready]) ?? []
  }
}
