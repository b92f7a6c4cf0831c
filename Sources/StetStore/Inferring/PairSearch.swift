import StetDrafts
import StetEngine
import StetValues

/// Looks for the rows that point at some records by a type and an id, where no declaration says so.
package struct PairSearch {
  private let view: StackView
  private let pairs: [TypedPair]
  private var catalog: Catalog { view.catalog }

  /// `isWanted` gets the name of each table that holds a pair.
  package init(in view: StackView, among isWanted: (String) -> Bool = { _ in true }) throws {
    self.view = view
    let all = view.catalog.mapping == nil ? try TypedPairFinder(in: view).pairs() : []
    pairs = all.filter { isWanted($0.table.name) }
  }

  /// Stops a command that would leave such rows behind, or take those of another type along.
  package func requireAllDeclared(around families: [(table: StoredTable, records: [Record])]) throws
  {
    let findings = try families.flatMap { try self.findings(for: $0.records, in: $0.table) }
    if let cause = UndeclaredReferences(findings) { throw Refusal(cause: cause) }
  }

  func findings(for records: [Record], in parent: StoredTable) throws -> [UndeclaredReferences
    .Finding]
  {
    let classes = Self.classNames(of: records, in: parent)
    return try pairs.flatMap { pair -> [UndeclaredReferences.Finding] in
      let own = pair.kinds.filter { kind in
        kind.parents.contains(parent.name) || (kind.parents.isEmpty && classes.contains(kind.name))
      }
      let isMistaken = try isMistaken(pair, for: parent)
      // No type names the parent, so the user's own name for it is not known.
      let guess =
        isMistaken && own.isEmpty ? Array(pair.kinds.filter(\.parents.isEmpty).prefix(1)) : []
      return try (own + guess).compactMap { kind in
        let reference = pair.reference(of: kind, to: parent.name)
        let count = isMistaken ? 0 : try undeclaredCount(by: reference, of: pair, to: records)
        guard isMistaken || count > 0 else { return nil }
        return UndeclaredReferences.Finding(
          fault: isMistaken ? .mistaken : .missed(count: count), typeField: pair.typeField.name,
          reference: reference)
      }
    }
  }

  /// With single-table inheritance, a row says which subclass it is, and no table is named for that.
  private static func classNames(of records: [Record], in table: StoredTable) -> Set<String> {
    table.column(named: "type").map { column in Set(records.compactMap { $0[column].string }) }
      ?? []
  }

  /// A class can have a table of any name, so a type that has no table may be this one.
  func doubts(about records: [Record], in parent: StoredTable) throws -> [Warning] {
    let classes = Self.classNames(of: records, in: parent)
    return try pairs.flatMap { pair -> [Warning] in
      let unknown = pair.kinds.filter { $0.parents.isEmpty && !classes.contains($0.name) }
      return try unknown.prefix(Self.mostDoubts).compactMap { kind -> Warning? in
        let reference = pair.reference(of: kind, to: parent.name)
        guard kind.name.first?.isUppercase == true || pair.usesContentTypes,
          try undeclaredCount(by: reference, of: pair, to: records) > 0
        else { return nil }
        return .unknownType(name: kind.name, reference)
      }
    }
  }

  private static let mostDoubts: Int = 20

  /// Whether the id is declared to refer to this parent in every row, although the types differ.
  private func isMistaken(_ pair: TypedPair, for parent: StoredTable) throws -> Bool {
    let others = pair.kinds.filter { !$0.parents.contains(parent.name) }
    let isMixed = others.count < pair.kinds.count || others.contains { !$0.parents.isEmpty }
    return try !others.isEmpty && isMixed
      && declaredKeys(of: pair).contains { $0.parent === parent && $0.condition == nil }
  }

  private func declaredKeys(of pair: TypedPair) throws -> [ForeignKey] {
    try catalog.foreignKeys(from: pair.table.stored).filter {
      $0.childColumns == [pair.idField.column]
    }
  }

  /// The rows that this reference would reach, and to which none of those in force applies.
  private func undeclaredCount(
    by reference: DeclaredReference, of pair: TypedPair, to records: [Record]
  ) throws -> Int {
    let declared = try declaredKeys(of: pair)
    guard
      !declared.contains(where: {
        $0.condition?.declared.expression == reference.condition?.expression
      }), let key = try pair.foreignKey(for: reference, in: catalog)
    else { return 0 }
    var rows = try view.children(of: records, by: key).joined().map(\.record)
    for key in declared where key.condition != nil || key.parent.name == reference.parent {
      rows = zip(rows, try view.keys(of: rows, in: key.childKey)).filter { $1 == nil }.map(\.0)
    }
    return rows.count
  }
}

extension TypedPair {
  /// Nil where the id could not hold the parent's key.
  func foreignKey(for reference: DeclaredReference, in catalog: Catalog) throws -> ForeignKey? {
    guard let key = try catalog.foreignKey(for: reference, from: table.stored) else { return nil }
    let parent = try catalog.table(showing: nil, in: key.parent).field(at: key.parentColumns[0])
    let holdsOnlyUUIDs = idField.form.uuid != nil && idField.isFormGivenByType
    return holdsOnlyUUIDs && parent?.form.uuid == nil ? nil : key
  }
}
