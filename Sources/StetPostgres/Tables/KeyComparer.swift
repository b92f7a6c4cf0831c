import StetDrafts
import StetEngine

/// Asks the server which values are equal, and gives all equal ones the same representative: the first
/// of them that it was asked about.
///
/// Equal values have equal hashes, so a value needs comparing only with the few that share its hash.
/// Say that the type is `numeric`, that `1.0` has been seen, and that `1.00`, `-1` and `2` are new:
///
/// 1. The server hashes the three. `2` is alone with its hash, so it stands for itself.
/// 2. `1.00` and `-1` have the hash of `1.0`, so the server groups those three by equality. `1.0` then
///    stands for `1.00`, and `-1` for itself.
///
/// That is two round trips at most, and one where no hash is shared.
struct KeyComparer {
  /// A value as the server spells it in the type that it is compared in.
  private struct Hashed {
    let spelling: Value
    let hash: Int
  }

  let equality: KeyEquality
  let server: Server
  private var seen: SeenValues { equality.seen }
  private var type: ColumnType { equality.seen.type }

  /// A value that its type does not take is equal to no other, and stands for itself.
  func representatives(of values: [Value]) throws -> [Value] {
    let hashed = try hashed(values)
    if let plain = type.plainCollation {
      return zip(values, hashed).map { value, hashed in plain.fold(hashed?.spelling ?? value) }
    }
    let representatives = try settle(hashed.compactMap(\.self))
    return zip(values, hashed).map { value, hashed in
      hashed.flatMap { representatives[$0.spelling] } ?? value
    }
  }

  // MARK: Hashing

  private func hashed(_ values: [Value]) throws -> [Hashed?] {
    var results = [Hashed?](repeating: nil, count: values.count)
    try values.indices.skippingUnfitKeys { part in
      try hash(values[part]) { place, hashed in results[part.lowerBound + place] = hashed }
    }
    return results
  }

  private func hash(_ values: ArraySlice<Value>, _ body: (_ place: Int, Hashed) -> Void) throws {
    let bindings = Bindings()
    let source = source(of: values, as: equality.source ?? type, bindings)
    let value = type.reading(RowSource.name(0)) + type.collateClause
    // An array is hashed by its elements' own function, whatever their type is.
    let needsHash = seen.canHash && type.plainCollation == nil
    let hash = needsHash ? "hash_array_extended(ARRAY[\(value)], 0)" : "0"
    let sql = "SELECT \(RowSource.place), \(value), \(hash) FROM (\(source)) v"
    do {
      try server.forEachRow(of: Request(sql, bindings), asInPsql: equality.source != nil) { row in
        let hashed = Hashed(spelling: Value(row.cells[1]), hash: row.number(at: 2) ?? 0)
        body(row.number(at: 0) ?? 0, hashed)
      }
    } catch let error as DatabaseError where error.isAboutOperandTypes && needsHash {
      seen.canHash = false
      try self.hash(values, body)
    }
  }

  // MARK: Comparing

  /// Returns each spelling's representative, and adds the new ones to those that have been seen.
  private func settle(_ newcomers: [Hashed]) throws -> [Value: Value] {
    var representatives: [Value: Value] = [:]
    var rivals: [Hashed] = []
    for (hash, group) in Dictionary(grouping: newcomers, by: \.hash) {
      let earlier = seen.representativesByHash[hash] ?? []
      var distinct: Set<Value> = []
      let spellings = (earlier + group.map(\.spelling)).filter { distinct.insert($0).inserted }
      if spellings.count > max(earlier.count, 1) {
        rivals += spellings.map { Hashed(spelling: $0, hash: hash) }
        continue
      }
      seen.representativesByHash[hash] = spellings
      for newcomer in group { representatives[newcomer.spelling] = newcomer.spelling }
    }

    let firstEquals = try placesOfFirstEquals(among: rivals.map(\.spelling))
    var survivors: [Int: [Value]] = [:]
    for (place, rival) in rivals.enumerated() {
      representatives[rival.spelling] = rivals[firstEquals[place]].spelling
      if firstEquals[place] == place { survivors[rival.hash, default: []].append(rival.spelling) }
    }
    seen.representativesByHash.merge(survivors) { _, new in new }
    return representatives
  }

  /// For each value, the place of the first that is equal to it.
  private func placesOfFirstEquals(among values: [Value]) throws -> [Int] {
    var places = Array(values.indices)
    guard !values.isEmpty else { return places }
    let bindings = Bindings()
    let sql = """
      SELECT \(RowSource.place), min(\(RowSource.place)) OVER (PARTITION BY \(RowSource.name(0)))
      FROM (\(source(of: values[...], as: type, bindings))) v
      """
    do {
      try server.read(Request(sql, bindings)).forEachRow { row in
        guard let place = row.number(at: 0), let first = row.number(at: 1) else { return }
        places[place] = first
      }
    } catch let error as DatabaseError where error.isAboutOperandTypes {
      // A type with no equality, such as `json`, can only be compared as it is written.
      return Array(values.indices)
    }
    return places
  }

  private func source(of values: ArraySlice<Value>, as type: ColumnType, _ bindings: Bindings)
    -> String
  {
    RowSource(keysOf: [type]).sql(values.map { Record([$0]) }, bindings)
  }
}
