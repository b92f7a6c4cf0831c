import StetDrafts

/// The numbers of PostgreSQL's own types, which never change.
enum TypeID {
  static let unknown: UInt32 = 0
  static let bool: UInt32 = 16
  static let bytea: UInt32 = 17
  static let char: UInt32 = 18
  static let name: UInt32 = 19
  static let int8: UInt32 = 20
  static let int2: UInt32 = 21
  static let int4: UInt32 = 23
  static let text: UInt32 = 25
  static let json: UInt32 = 114
  static let float4: UInt32 = 700
  static let float8: UInt32 = 701
  static let money: UInt32 = 790
  static let byteaArray: UInt32 = 1001
  static let textArray: UInt32 = 1009
  static let int8Array: UInt32 = 1016
  static let bpchar: UInt32 = 1042
  static let varchar: UInt32 = 1043
  static let date: UInt32 = 1082
  static let time: UInt32 = 1083
  static let timestamp: UInt32 = 1114
  static let timestamptz: UInt32 = 1184
  static let interval: UInt32 = 1186
  static let timetz: UInt32 = 1266
  static let numeric: UInt32 = 1700
  static let uuid: UInt32 = 2950
  static let jsonb: UInt32 = 3802
  /// char, varchar, bit and varbit, and their arrays. A cast to these cuts what is too long.
  static let cutting: Set<UInt32> = [bpchar, varchar, 1560, 1562, 1014, 1015, 1561, 1563]
  /// Two values of one of these types are equal only if the server writes them alike.
  static let spelledOneWay: Set<UInt32> = [
    bool, bytea, char, name, int2, int4, int8, text, varchar, money, date, time, timestamp,
    timestamptz, uuid,
  ]
  /// The first that a database defines for itself.
  static let firstOwn: UInt32 = 10000
}

/// One statement, and the values that are bound to it.
struct Request: Hashable {
  struct Argument: Hashable {
    let type: UInt32
    /// Nil for NULL. Text ends in a zero.
    let bytes: [UInt8]?
    let isBinary: Bool
  }

  var sql: String
  let arguments: [Argument]
  /// The server then only says whether it would take the statement, which needs no privilege on its tables.
  var isOnlyParsed: Bool = false

  init(_ sql: String, _ bindings: Bindings? = nil) {
    (self.sql, arguments) = (sql, bindings?.arguments ?? [])
  }
}

/// Collects a statement's values while its text is put together. Each call returns the marker to write.
final class Bindings {
  private(set) var arguments: [Request.Argument] = []

  /// With no type, the server reads it as it would a literal in quotes.
  func add(text: (some Sequence<UInt8>)?, as type: UInt32 = TypeID.unknown) -> String {
    add(Request.Argument(type: type, bytes: text.map { Array($0) + [0] }, isBinary: false))
  }

  func add(binary bytes: [UInt8], as type: UInt32) -> String {
    add(Request.Argument(type: type, bytes: bytes, isBinary: true))
  }

  private func add(_ argument: Request.Argument) -> String {
    arguments.append(argument)
    return "$\(arguments.count)"
  }
}
