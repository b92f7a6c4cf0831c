import StetValues

/// Looks up the labels of enums.
enum Enums {
  static func request(for types: [ColumnType]) -> Request {
    let ids = Set(types.map(\.id).filter { $0 >= TypeID.firstOwn }).map(String.init)
    return Request(
      """
      SELECT enumtypid, enumlabel FROM pg_enum WHERE enumtypid = ANY('{\(ids.commaSeparated)}')
      ORDER BY enumsortorder
      """)
  }

  /// By type, in their order.
  static func labels(in reply: Reply) -> [UInt32: [String]] {
    Dictionary(grouping: reply.lines) { UInt32(truncatingIfNeeded: $0.number(0)) }
      .mapValues { lines in lines.map { $0[1] } }
  }

  /// None for a type that is no enum.
  static func labels(of type: ColumnType, on server: Server) throws -> [String] {
    guard type.id >= TypeID.firstOwn else { return [] }
    return labels(in: try server.read(request(for: [type])))[type.id] ?? []
  }

  /// Those of the enum that the server's message about a bad value names, in whatever language:
  /// `invalid input value for enum plan: "Pro"`.
  static func labels(ofTypeNamedIn message: String, on server: Server) throws -> [String] {
    guard message.lowercased().holds("enum") else { return [] }
    let bindings = Bindings()
    let marker = bindings.add(text: message.utf8, as: TypeID.text)
    let sql = """
      SELECT enumtypid, enumlabel FROM pg_enum
      WHERE strpos(\(marker), ' ' || format_type(enumtypid, NULL) || ':') > 0 ORDER BY enumsortorder
      """
    let found = labels(in: try server.read(Request(sql, bindings)))
    return found.count == 1 ? found.values.first ?? [] : []
  }
}
