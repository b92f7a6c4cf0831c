import StetDrafts
import StetValues

/// Completes what each column tells of its own form, with declarations and with the columns around it.
extension Catalog {
  /// Reading a table's sample costs a tenth of a start.
  private static let consultedTableLimit: Int = 16

  /// Gives a table's fields their forms. Other tables are read only for keys that hold UUIDs, and for
  /// dates that could be in two units.
  func settleForms(of table: Table) throws {
    var fields = try table.ownFields.map { try applyingDeclaration(to: $0, in: table) }
    for reference in declarations.references where reference.table == table.name {
      for index in fields.indices where fields[index].name == reference.field {
        fields[index].takesUnsavedKey = true
      }
    }
    if table.isPlain {
      for index in fields.indices where fields[index].isFormInferred {
        try inherit(&fields[index], in: table, among: fields)
      }
      try settleDates(in: &fields, of: table)
    } else {
      for index in fields.indices where try holdsJSON(fields[index], in: table) {
        fields[index].form = .json(.bytes)
      }
    }
    (table.fields, table.declarationsVersion) = (fields, declarations.version)
  }

  /// SwiftData keeps an array as JSON in an attribute that its model calls plain data.
  private func holdsJSON(_ field: Field, in table: Table) throws -> Bool {
    if field.declaredForm == .json { return field.affinity == .blob }
    guard field.form == .blob, field.declaredForm == nil else { return false }
    let values = try schema.sample(of: table.stored).map { $0[field.column] }.filter { !$0.isNull }
    return !values.isEmpty && values.allSatisfy { JSONDocument(in: $0, as: .json(.bytes)) != nil }
  }

  /// The same field for when a date is typed for it or compared with it. That is evidence too, and worth
  /// a look at other tables.
  package func field(_ field: Field, takingDatesIn table: Table) throws -> Field {
    guard table.isPlain, field.isFormInferred, field.mayTakeDates else {
      return field
    }
    if let known = datedFields[[table.id.index, field.column]] { return known }
    var dated = field
    let (evidence, own) = (ColumnEvidence(field), field.form.date)
    let sample = Sample(try schema.sample(of: table.stored), column: field.column)
    var form = own ?? evidence.dates.formOnceTyped(sample: sample)
    let isBlank = form == nil && evidence.name.allowsDate && evidence.dates.lacksValues(in: sample)
    if isBlank || form?.readings != nil || form?.isPresumed == true {
      form =
        try SiblingEvidence(of: table.fields).settle(form, of: evidence.dates)
        ?? datesElsewhere(than: table).settle(form, of: evidence.dates) ?? form
    }
    if isBlank && form == nil {
      form = DateForm(field.affinity == .text ? .foreignText : .undecided(Readings()))
    }
    if let form { dated.form = .date(form) }
    datedFields[[table.id.index, field.column]] = dated
    return dated
  }

  private func applyingDeclaration(to field: Field, in table: Table) throws -> Field {
    guard let name = declarations.form(of: field) else { return field }
    var field = field
    let sample = Sample(try schema.sample(of: table.stored), column: field.column)
    field.form = try ColumnEvidence(field).form(declaredAs: name, sample: sample).inZone(
      schema.zone())
    field.declaredForm = name
    return field
  }

  /// A foreign key spells UUIDs as its parent does, and an empty column follows one of the same type.
  private func inherit(_ field: inout Field, in table: Table, among fields: [Field]) throws {
    if field.isBlank, field.affinity == .numeric, field.form.date == nil,
      let model = fields.first(where: { !$0.isBlank && $0.typeName == field.typeName })
    {
      switch model.form {
      case .boolean, .uuid, .json: field.form = model.form
      default: break
      }
    }
    let mayHoldUUIDs = field.form.uuid != nil || field.isBlank
    guard field.takesUnsavedKey, mayHoldUUIDs, field.affinity != .integer else { return }
    for key in try foreignKeys(from: table.stored)
    where key.childColumns == [field.column] && key.condition == nil {
      let parent = try unsettledTable(key.parent)
      guard let own = parent.ownFields.first(where: { $0.column == key.parentColumns[0] }),
        case let source = try applyingDeclaration(to: own, in: parent),
        case .uuid(let form) = source.form, form != .undecided || field.isBlank
      else { continue }
      (field.form, field.declaredForm) = (source.form, source.declaredForm)
    }
  }

  private func settleDates(in fields: inout [Field], of table: Table) throws {
    let hasLocalDates = fields.contains { $0.form.date?.isLocal == true }
    let original = fields
    lazy var siblings = SiblingEvidence(of: original)
    for (index, field) in original.enumerated() where field.isFormInferred {
      guard var form = field.form.date, hasLocalDates || form.isPresumed || form.readings != nil,
        case let evidence = ColumnEvidence(field).dates, !evidence.hasTellingDefault
      else { continue }
      if form.isPresumed || form.readings != nil {
        let isAmbiguous = form.readings?.units.isEmpty == false
        form =
          try siblings.settle(form, of: evidence)
          ?? (isAmbiguous ? datesElsewhere(than: table).settle(form, of: evidence) : nil) ?? form
      }
      if siblings.isLocal, form.style.map({ $0.suffix.isEmpty }) == true { form.isLocal = true }
      fields[index].form = .date(form)
    }
  }

  private func datesElsewhere(than table: Table) throws -> SiblingEvidence {
    let entries = schema.entries.lazy.filter { entry in
      guard entry.kind == .table, entry.name != table.name else { return false }
      let definition = entry.definition.lowercased()
      return ["date", "time", "_at", "created"].contains(where: definition.holds)
    }
    let tables = try entries.prefix(Self.consultedTableLimit).compactMap { entry -> Table? in
      do {
        return try stored(named: entry.name).map(unsettledTable)
      } catch let error as DatabaseError where error.isAboutSQL {
        // It needs its application's code, and so has nothing to tell.
        return nil
      }
    }
    // Once the column has values, nothing would lead back to another table's local clock.
    let fields = tables.flatMap(\.ownFields).map { field in
      var field = field
      if let form = field.form.date { field.form = .date(DateForm(form.storage)) }
      return field
    }
    return SiblingEvidence(of: fields)
  }
}

extension Field {
  fileprivate var isFormInferred: Bool { !isFormGivenByType && declaredForm == nil }

  /// Whether it has no date form yet, or one that may still be improved on.
  fileprivate var mayTakeDates: Bool {
    switch form {
    case .integer, .real, .numeric, .text, .untyped: true
    case .date(let form):
      form.readings != nil || (form.isPresumed && !ColumnEvidence(self).dates.hasTellingDefault)
    default: false
    }
  }
}

extension ColumnEvidence {
  package init(_ field: Field) {
    self.init(
      name: field.name, declaredType: field.typeName, affinity: field.affinity,
      defaultSQL: field.defaultText)
  }
}

extension SiblingEvidence {
  fileprivate init(of fields: [Field]) {
    self.init(fields.compactMap { field in field.form.date.map { (ColumnEvidence(field), $0) } })
  }
}
