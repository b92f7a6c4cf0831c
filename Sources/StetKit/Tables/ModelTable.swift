import Foundation
internal import StetDrafts
internal import StetEngine
internal import StetStore
internal import StetValues

/// A model's table, with the columns that each of its properties stands for.
final class ModelTable {
  let table: Table
  private let names: [CodedName]
  private var coders: [FieldCoder]
  /// By coding key. Only the `id` of a composite key has more than one.
  private var matches: [String: [FieldCoder]] = [:]

  /// The types of the model's properties are evidence of its columns' forms, and may declare some.
  init(_ model: (some Model).Type, in store: Store) throws {
    let table = try store.table(named: model.table)
    self.table = table
    names = CodedName.all(of: model)
    coders = table.fields.enumerated().map { FieldCoder($1, at: $0) }

    let properties = StoredProperty.all(of: model)
    let typed = names.compactMap { name in
      properties.first { $0.name == name.property }.map { (name, $0.wrappedType) }
    }
    for (name, type) in typed where type == Date.self || type == Bool.self {
      guard let coder = try findCoder(named: name.key) else { continue }
      let field = try store.field(coder.field, holding: type, in: table)
      coders[coder.position] = FieldCoder(field, at: coder.position)
    }
    for case (let name, let key as any KeyType.Type) in typed {
      try match(name, toKeysOf: store.table(named: key.table), in: store)
    }
  }

  var keyCoders: [FieldCoder] {
    table.keyFields.flatMap { key in coders.filter { $0.field.column == key.column } }
  }

  /// The key's, and those that the model is known to ask for. One that decodes itself by hand may add more.
  var usedColumns: Set<Int> {
    // A key with no column is refused once it is asked for.
    for name in names { _ = try? coders(for: name) }
    return Set((keyCoders + matches.values.joined()).map(\.field.column))
  }

  func coders(for name: CodedName) throws -> [FieldCoder] {
    if let known = matches[name.key] { return known }
    guard let coder = try findCoder(named: name.key) else {
      if let refusal = table.refusal(ofAbsentField: name.key) { throw refusal }
      throw StetError.noSuchColumn(
        table: table.name, field: name.property,
        nearest: nearest(to: name.key, among: table.fields.map(\.name)))
    }
    matches[name.key] = [coder]
    return [coder]
  }

  /// Nil if the model does not code such a property.
  func coders(forProperty property: String) throws -> [FieldCoder]? {
    try names.first { $0.property == property }.map(coders)
  }

  func field<Subject>(of property: PartialKeyPath<Subject>) throws -> Field {
    guard let coders = try StoredProperty.name(of: property).flatMap(coders(forProperty:)),
      coders.count == 1
    else { throw StetError(.notAColumn(model: "\(Subject.self)")) }
    return coders[0].field
  }

  /// An entity's own attribute `id`, by which its app knows a record.
  var ownIdentifier: FieldCoder? {
    table.isPlain ? nil : coders.first { $0.field.name == "id" && $0.field.form != .integer }
  }

  func hasColumn(for key: String) -> Bool {
    matches[key] != nil || (try? findCoder(named: key)) != nil
  }

  func property(in column: Int) -> String? {
    names.first { (try? coders(for: $0))?.map(\.field.column) == [column] }?.property
  }

  private func findCoder(named name: String) throws -> FieldCoder? {
    if let field = table.field(named: name) {
      return coders.first { $0.field.column == field.column }
    }
    func plain(_ name: String) -> String { name.lowercased().filter { $0 != "_" } }
    let found = coders.filter { plain($0.field.name) == plain(name) }
    guard found.count < 2 else {
      throw StetError(
        .ambiguousColumn(table: table.name, field: name, columns: found.map(\.field.name)))
    }
    return found.first
  }

  /// A `Key` that held anything but its model's keys would fetch the wrong record.
  private func match(_ name: CodedName, toKeysOf target: Table, in store: Store) throws {
    let named = try findCoder(named: name.key)?.field
    if name.key == "id" || (name.key == "key" && named == nil), target.id == table.id,
      !keyCoders.isEmpty
    {
      // An entity's key is never an attribute, and one called id is mostly a UUID.
      if let named, keyCoders.map(\.field.column) != [named.column],
        table.isPlain || named.form == .integer
      {
        throw StetError(.idIsNotTheKey(table: table.name))
      }
      matches[name.key] = keyCoders
    } else if let named, try !store.field(named, in: table, mayHoldKeysOf: target) {
      throw StetError(
        .refersElsewhere(table: table.name, field: name.property, target: target.name))
    }
  }
}

extension Store {
  /// The same field, for a `Date` or a `Bool`. Text that shows no form of its own is declared to have
  /// one, so that conditions compare it as it is written.
  fileprivate func field(_ field: Field, holding type: Any.Type, in table: Table) throws -> Field {
    let own = type == Date.self ? try self.field(field, takingDatesIn: table) : field
    let isFormless =
      (field.form == .text || field.form == .untyped)
      && (own.form.date == nil || own.form.date?.storage == .foreignText)
    guard isFormless, field.declaredForm == nil else { return own }
    let values = try sample(of: table).map { $0[field.column] }.filter {
      !$0.isNull && $0 != .text([])
    }
    let isTruths = values.allSatisfy { $0.withCell(BooleanForm.numbers.truth) != nil }
    guard type == Date.self ? values.isEmpty : isTruths else { return own }
    _ = try declare(field, in: table, as: type == Date.self ? .iso : .boolean)
    return try self.table(named: table.name).field(at: field.column) ?? own
  }
}
