import StetDrafts
import StetValues

/// Gives the values that columns would store, as the server would write them. What a column would cut
/// or round is refused.
struct ValueCaster {
  let relation: Relation
  let server: Server

  /// Each record has one value for each of `columns`. It takes a round trip for each column in doubt.
  func stored(_ records: [Record], in columns: [Int]) throws -> [Record] {
    let spellings = columns.map {
      StoredSpelling(of: relation.types[$0], holdsUTF8: server.holdsUTF8)
    }
    var doubts = [[Int]](repeating: [], count: columns.count)
    for (place, record) in records.enumerated() {
      record.forEachCell { position, cell in
        // A declared reference may keep its parent's key as text, and the save fills that in.
        if case .unsavedKey = cell, relation.types[columns[position]].affinity == .text { return }
        if !spellings[position].keeps(cell) { doubts[position].append(place) }
      }
    }
    var records = records
    for (position, places) in doubts.enumerated() where !places.isEmpty {
      let given = places.map { records[$0][position] }
      let values = try stored(given, in: columns[position]) {
        Refusal(cause: UnfitValue(at: places[$0], $1))
      }
      for (place, (old, new)) in zip(places, zip(given, values)) where old != new {
        records[place] = records[place].setting(position, to: new)
      }
    }
    return records
  }

  private func stored(_ given: [Value], in column: Int, refusal: (Int, PostgresProblem) -> Refusal)
    throws -> [Value]
  {
    let (type, field, typeName) = (
      relation.types[column], relation.table.columns[column].name,
      relation.table.columns[column].declaredType
    )
    var values = given.map(type.affinity.converting)
    let excerpt = { (value: Value) in
      Array(value.spelled.string?.utf8 ?? value.mention.utf8).withUnsafeBufferPointer(
        ValueText.excerpt)
    }
    for (place, value) in values.enumerated() {
      switch value {
      case .blob: throw refusal(place, .blob(field: field, type: typeName))
      case .text where type.range == nil: continue
      case .integer(let number) where type.range?.contains(number) == true: continue
      case .integer where type.range != nil:
        throw refusal(place, .outOfRange(field: field, type: typeName, text: value.mention))
      default:
        throw refusal(place, .unfit(field: field, type: typeName, text: excerpt(value), cause: nil))
      }
    }
    guard type.range == nil else { return values }

    let (typed, slot) = (values, RowSource.name(0))
    let cast = type.id == TypeID.money ? Self.amount(slot) : type.reading(slot, as: type.name)
    let isChanged =
      type.id == TypeID.money
      ? "CASE WHEN \(Self.isNumber(slot)) THEN \(cast)::numeric <> \(Self.number(slot)) END"
      : type.modifier >= 0 && type.id < TypeID.firstOwn
        ? "\(cast) <> CAST(\(slot) AS \(type.bareName))" : "false"
    let failures = try typed.indices.failures(atMost: 1) { part in
      let bindings = Bindings()
      let source = RowSource([
        RowSource.Slot(position: 0, type: ColumnType(id: TypeID.text), name: slot, isCast: false)
      ])
      .sql(typed[part].map { Record([$0]) }, bindings)
      let sql =
        "SELECT \(RowSource.place), \(cast), CAST(\(isChanged) AS integer) FROM (\(source)) v"
      try server.forEachRow(of: Request(sql, bindings), asInPsql: true) { row in
        let place = part.lowerBound + (row.number(at: 0) ?? 0)
        values[place] = Value(row.cells[1])
        guard !values[place].isNull else {
          throw refusal(place, .looseAmount(field: field, text: excerpt(typed[place])))
        }
        guard row.number(at: 2) == 1 || Self.rounds(typed[place], to: values[place], in: type)
        else { return }
        let text = excerpt(typed[place])
        throw refusal(
          place,
          type.length != nil
            ? .tooLong(field: field, type: typeName, text: text)
            : .wouldChange(field: field, type: typeName, text: text, stored: excerpt(values[place]))
        )
      }
    }
    guard let (place, error) = failures.first else { return values }
    if case let labels = try Enums.labels(of: type, on: server), !labels.isEmpty {
      throw refusal(place, .notALabel(field: field, text: excerpt(typed[place]), labels: labels))
    }
    // The server's words for bad syntax only repeat the value, which may be long.
    let cause = error.message.utf8.count > 200 || error.sqlState == "22P02" ? nil : error.message
    throw refusal(
      place, .unfit(field: field, type: typeName, text: excerpt(typed[place]), cause: cause))
  }

  /// The inverse of `to_json`, for an array or a composite.
  func values(ofJSON texts: [Value], in column: Int) throws -> [Value] {
    let type = relation.types[column]
    let slot = RowSource.name(0)
    // A value of no array or composite keeps its text here. Lengths are checked when it is stored.
    let members = "json_to_record(json_build_object('x', CAST(\(slot) AS json))) r(x \(type.name))"
    var values = texts
    let failures = try texts.indices.failures(atMost: 1) { part in
      let bindings = Bindings()
      let source = RowSource([
        RowSource.Slot(position: 0, type: ColumnType(id: TypeID.text), name: slot, isCast: false)
      ])
      .sql(texts[part].map { Record([$0]) }, bindings)
      let sql = "SELECT \(RowSource.place), r.x FROM (\(source)) v, \(members)"
      try server.forEachRow(of: Request(sql, bindings), asInPsql: true) { row in
        values[part.lowerBound + (row.number(at: 0) ?? 0)] = Value(row.cells[1])
      }
    }
    guard let (place, error) = failures.first else { return values }
    let own = relation.table.columns[column]
    let problem = PostgresProblem.unfit(
      field: own.name, type: own.declaredType, text: texts[place].mention,
      cause: error.message.utf8.count > 200 ? nil : error.message)
    throw Refusal(cause: UnfitValue(at: place, problem))
  }

  /// The server skips any comma or point that it takes for a separator of thousands, and so reads `1,50` as
  /// 150. So an amount must be a plain number, or just what the server would write. Any other is NULL.
  private static func amount(_ text: String) -> String {
    """
    CASE WHEN \(isNumber(text)) THEN CAST(\(number(text)) AS money) \
    WHEN CAST(CAST(\(text) AS money) AS text) = \(text) THEN CAST(\(text) AS money) END
    """
  }

  private static func isNumber(_ text: String) -> String {
    "\(text) ~ '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+|[$][0-9]+([.][0-9]{1,2})?) *$'"
  }

  private static func number(_ text: String) -> String {
    "CAST(replace(\(text), '$', '') AS numeric)"
  }

  /// What a type drops whatever its modifier says.
  private static func rounds(_ typed: Value, to stored: Value, in type: ColumnType) -> Bool {
    guard let text = typed.string else { return false }
    func decimals(_ text: String) -> Int {
      text.split(separator: ".", omittingEmptySubsequences: false).dropFirst().map {
        $0.prefix(while: \.isNumber).reversed().drop { $0 == "0" }.count
      }.max() ?? 0
    }
    switch type.id {
    case TypeID.float4, TypeID.float8:
      // A float is approximate by its nature, but a whole number is meant to the last digit.
      return text.allSatisfy { $0.isNumber || $0 == "-" } && Digits(of: typed) != Digits(of: stored)
    case TypeID.char, TypeID.name: return typed != stored
    case TypeID.time:
      return decimals(text) > 6 || text.drop { $0 != ":" }.contains { "+-Zz".contains($0) }
    case TypeID.interval, TypeID.timetz: return decimals(text) > 6
    default: return false
    }
  }
}
