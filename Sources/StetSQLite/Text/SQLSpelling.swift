import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL
import StetValues

extension String {
  /// Quoted as a name. Unlike double quotes, backticks can never be taken for text.
  var asName: String { enclosed(in: "`") }

  /// A name that nothing in a file can have or call.
  static func randomName(prefix: String) -> String {
    prefix + "_" + String(UInt64.random(in: 0...UInt64.max), radix: 36)
  }

  /// For SQL that people read: quoted only where it must be.
  var asReadableName: String {
    let isWord = folded.allSatisfy { (97...122).contains($0) || (48...57).contains($0) || $0 == 95 }
    let isBare =
      isWord && first?.isNumber == false && sqlite3_keyword_check(self, Int32(utf8.count)) == 0
      && UnsavedName.number(in: folded) == nil
    return isBare ? self : enclosed(in: "\"")
  }

}

extension SQLTokens {
  init(_ sql: String, parameters: [String: Parameter] = [:]) {
    self.init(bytes: Array(sql.utf8), in: .sqlite, parameters: parameters)
  }
}

extension Collation {
  /// A missing collation is read as bytes, and never used to write.
  var sql: String {
    switch self {
    case .binary, .missing, .asked: "COLLATE BINARY"
    case .nocase: "COLLATE NOCASE"
    case .rtrim: "COLLATE RTRIM"
    case .loaded(let collation): "COLLATE \(collation.name.asName)"
    }
  }
}

extension StoredTable {
  var qualifiedName: String { "main." + name.asName }
  var selectList: String { columns.map { $0.isReadable ? $0.name.asName : "NULL" }.commaSeparated }

  func sql(of term: KeyPattern.Term) -> String {
    term.column.map { columns[$0].name.asName } ?? term.expression ?? "NULL"
  }

  /// The columns that an expression may read.
  func inputs(of expression: String) -> [Int] {
    SQLTokens(expression).names.compactMap(column(calledInSQL:))
  }
}
