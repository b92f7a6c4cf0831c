internal import StetDrafts
internal import StetStore
internal import StetValues

/// An interpolation that stands alone between the commas of an order.
enum OrderTerm {
  static func starts(after text: String) -> Bool {
    let depth =
      text.utf8.count { $0 == UInt8(ascii: "(") } - text.utf8.count { $0 == UInt8(ascii: ")") }
    return depth == 0 && [nil, ","].contains(text.last { !$0.isWhitespace })
  }

  static func ends(before rest: ArraySlice<SQL.Piece>) -> Bool {
    for piece in rest {
      guard case .text(let text) = piece else { return false }
      let next = text.drop(while: \.isWhitespace).lowercased()
      if !next.isEmpty { return [",", "asc", "desc", "nulls"].contains(where: next.hasPrefix) }
    }
    return true
  }

  /// Text sorts as its dates do only in one spelling and one zone, and then an index can serve.
  static func sortKey(
    _ spelled: String, of model: any Model.Type, _ property: String?, isNumber: Bool,
    in workspace: Workspace
  ) throws -> String {
    let table = try workspace.table(of: model)
    guard let coders = try property.flatMap(table.coders(forProperty:)), coders.count == 1 else {
      return spelled
    }
    let field = coders[0].field
    let dialect = workspace.store.dialect
    // A type of its own, such as `numeric` or `timestamp`, sorts by what its values mean.
    guard !field.isFormGivenByType || field.form == .text else { return spelled }
    if isNumber && field.affinity == .text { return dialect.number(fromText: spelled) }
    guard let style = field.form.date?.style, !style.isCompact else { return spelled }
    let styles = try workspace.store.sample(of: table.table).compactMap { record -> DateStyle? in
      guard case .text(let text) = record[field.column] else { return nil }
      return text.withUnsafeBufferPointer { WrittenDate($0)?.style }
    }
    let isUniform =
      styles.allSatisfy { $0 == style }
      && style.wallTime(at: Moment(unixMicroseconds: 0)).unixMicroseconds == 0
    return isUniform && !workspace.store.stack.holdsRows(of: table.table.id)
      ? spelled : dialect.sortKey(ofDateText: spelled)
  }
}
