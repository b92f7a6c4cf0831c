import StetDrafts
import StetEngine

/// A recipe as a run of values. This is part of the history's format.
extension Recipe {
  var packed: [Value] {
    let work: [Value] =
      switch work {
      case .choice: [Value("choice")]
      case .value(let field): [Value("value"), Value(field)]
      case .part(let field): [Value("part"), Value(field)]
      case .statement: [Value("statement")]
      case .erase(let roots, let scope): [Value(scope.rawValue)] + roots.map(\.packed)
      case .copy: [Value("copy")]
      }
    let parameters = source.parameters.sorted { $0.key < $1.key }.flatMap { name, parameter in
      [Value(name), Value(parameter.kind.rawValue), parameter.value]
    }
    let digests = witness?.digests.flatMap { [$0.packed, .integer($1)] } ?? []
    let lists = [work, parameters, reads.packedColumns, digests].map {
      Value.blob(Record($0).bytes)
    }
    let numbers = [source.unsavedNumberOffset, rowCount, reworkCount].map {
      Value.integer(Int64($0))
    }
    return lists + numbers + [
      Value(tableName), Value(source.sql), witness.map { Value($0.sql) } ?? .null,
    ]
  }

  static func unpacking(_ values: [Value]) throws -> Recipe {
    guard values.count == 10, let tableName = values[7].string, let sql = values[8].string,
      case let numbers = values[4..<7].compactMap({ $0.integer.flatMap(Int32.init(exactly:)) }).map(
        Int.init),
      numbers.count == 3, numbers.allSatisfy({ $0 >= 0 })
    else { throw Refusal(.damagedHistory) }
    let lists = try values[..<4].map { try Record(stored: $0).exactValues }

    var source = Source(sql: sql)
    source.unsavedNumberOffset = numbers[0]
    for item in try lists[1].items(of: 3) {
      guard let name = item[0].string, let kind = item[1].string.flatMap(Parameter.Kind.init) else {
        throw Refusal(.damagedHistory)
      }
      source.parameters[name] = Parameter(item[2], as: kind)
    }
    var digests: [RowID: Int64] = [:]
    for item in try lists[3].items(of: 2) { digests[try id(item[0])] = item[1].integer }
    return Recipe(
      try work(lists[0]), in: tableName, source: source, reads: try Inputs(packedColumns: lists[2]),
      witness: values[9].string.map { Witness(sql: $0, digests: digests) }, rowCount: numbers[1],
      reworkCount: numbers[2])
  }

  private static func work(_ values: [Value]) throws -> Work {
    switch (values.first?.string, values.last?.string) {
    case ("choice", _): .choice
    case ("value", let field?): .value(field: field)
    case ("part", let field?): .part(field: field)
    case ("statement", _): .statement
    case ("erase", _): .erase(roots: try values.dropFirst().map(id), .dependants)
    case ("delete", _): .erase(roots: try values.dropFirst().map(id), .actions)
    case ("copy", _): .copy
    default: throw Refusal(.damagedHistory)
    }
  }

  private static func id(_ value: Value) throws -> RowID {
    guard let id = RowID(packed: value) else { throw Refusal(.damagedHistory) }
    return id
  }
}

extension Inputs {
  /// Pairs of a table, or NULL for the row itself, and a column.
  var packedColumns: [Value] {
    let own = row.sorted().flatMap { [.null, Value($0)] }
    return own
      + tables.sorted { $0.key < $1.key }.flatMap { table, columns in
        columns.sorted().flatMap { [Value(table), Value($0)] }
      }
  }

  init(packedColumns: [Value]) throws {
    self.init()
    for pair in try packedColumns.items(of: 2) {
      guard let column = pair[1].string else { throw Refusal(.damagedHistory) }
      if let table = pair[0].string {
        tables[table, default: []].insert(column)
      } else {
        row.insert(column)
      }
    }
  }
}

extension [Value] {
  fileprivate func items(of size: Int) throws -> [[Value]] {
    guard count % size == 0 else { throw Refusal(.damagedHistory) }
    return stride(from: 0, to: count, by: size).map { Array(self[$0..<$0 + size]) }
  }
}
