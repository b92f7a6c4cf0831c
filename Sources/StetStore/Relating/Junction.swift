import StetDrafts
import StetEngine
import StetValues

/// A table whose rows join rows of others, and are known by just that.
struct Junction {
  /// The columns that tell one of its rows from another.
  let identity: [KeyPattern]
  /// Whether a rule keeps two of its rows from joining the same.
  let isUnique: Bool
  /// What it says beyond that.
  let extras: [Field]

  /// Nil unless a unique key spans two references, or the table has just two, a key and time stamps.
  init?(_ stored: StoredTable, in catalog: Catalog) throws {
    // The references that share a field, each under its own condition, are one end.
    var seen: Set<[Int]> = []
    let keys = try catalog.foreignKeys(from: stored).filter {
      $0.condition == nil || seen.insert($0.childColumns).inserted
    }
    let ends = keys.map { key in
      key.condition == nil
        ? key.childKey
        : KeyPattern(
          columns: key.childKey.inputs.subtracting(ColumnSet(stored.keyColumns)).ascending,
          in: stored)
    }
    guard keys.count >= 2 else { return nil }
    let spanning = stored.uniqueKeys.first { pattern in
      pattern.columns != nil
        && keys.count { $0.childColumns.allSatisfy(pattern.inputs.contains) } >= 2
    }
    (identity, isUnique) = (spanning.map { [$0] } ?? ends, spanning != nil)
    extras = try catalog.table(showing: nil, in: stored).extraFields(beside: identity)
    let sharesKey = keys.contains { Set($0.childColumns) == Set(stored.keyColumns) }
    guard isUnique || (keys.count == 2 && extras.allSatisfy(\.isTimeStamp) && !sharesKey) else {
      return nil
    }
  }

  /// Nil if a part of it is NULL, so that the row equals no other.
  func key(of record: Record, in view: StackView) throws -> [Record]? {
    let parts = try identity.compactMap { try view.key(of: record, in: $0) }
    return parts.count == identity.count ? parts : nil
  }

  /// Whether `record` says nothing that `kept` does not. Equal numbers may be quantities, which add up.
  func adds(nothing record: Record, to kept: Record) -> Bool {
    extras.allSatisfy { field in
      let value = record[field.column]
      let isWord = value.string != nil || field.form.boolean != nil
      return value.isNull || field.isTimeStamp || (isWord && value == kept[field.column])
    }
  }
}

/// A way from the rows of one table to those of another, through a third that refers to both.
struct Bridge {
  /// From the table in between, to each end.
  let near: ForeignKey
  let far: ForeignKey
  /// Whether the table in between is there only to join them.
  let isJunction: Bool

  static func all(from stored: StoredTable, in catalog: Catalog) throws -> [Bridge] {
    try catalog.foreignKeys(to: stored).flatMap { near in
      let junction = try Junction(near.child, in: catalog)
      let table = try catalog.table(showing: nil, in: near.child)
      return try catalog.foreignKeys(from: near.child).filter {
        $0 !== near && ($0.condition == nil || $0.childColumns != near.childColumns)
      }.map { far in
        let spanned = junction?.identity.reduce(into: ColumnSet()) { $0.formUnion($1.inputs) }
        let isSpanned = (near.childColumns + far.childColumns).allSatisfy {
          spanned?.contains($0) == true
        }
        let extras = table.extraFields(beside: [near.childKey, far.childKey])
        return Bridge(
          near: near, far: far, isJunction: isSpanned || extras.allSatisfy(\.isTimeStamp))
      }
    }
  }
}

extension Table {
  fileprivate func extraFields(beside patterns: [KeyPattern]) -> [Field] {
    fields.filter { field in
      field.restriction == nil && stored.keyColumns != [field.column]
        && !patterns.contains { $0.inputs.contains(field.column) }
    }
  }
}

extension Field {
  /// A date that tells when the row was written, and nothing of its subject.
  var isTimeStamp: Bool {
    form.date != nil
      && ["creat", "updat", "modif", "insert", "added"].contains(where: name.lowercased().holds)
  }
}
