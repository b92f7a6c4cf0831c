import Foundation
import StetKit
import TestSupport
import Testing

struct Maker: Model, Equatable {
  static let table: String = "maker"
  static let rules: [Rule<Maker>] = [Rule(\.name, "must not be empty") { !$0.isEmpty }]

  var id: Key<Maker>?
  var name: String
}

struct Part: Model, Equatable {
  static let table: String = "part"
  static let rules: [Rule<Part>] = [
    Rule(\.self, "cannot reserve more than there is") { $0.reserved <= $0.inStock }
  ]

  var id: Key<Part>?
  var name: String
  var inStock: Int = 0
  var reserved: Int = 0
  var maker: Key<Maker>?
}

/// A file with a context on it, and its application beside that.
struct Shop {
  static let schema: String = """
    CREATE TABLE maker(id INTEGER PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE part(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
      in_stock INTEGER NOT NULL CHECK (in_stock >= 0), reserved INTEGER NOT NULL,
      maker INTEGER REFERENCES maker ON DELETE CASCADE, memo TEXT DEFAULT 'new');
    INSERT INTO maker VALUES (1, 'Acme'), (2, 'Zenith');
    INSERT INTO part VALUES (1, 'bolt', 10, 0, 1, 'keep'), (2, 'nut', 20, 0, 1, NULL)
    """
  static let bolt: Key<Part> = Key(1)

  let bench: Workbench
  let context: Context

  init(_ schema: String = Self.schema, options: Context.Options = Context.Options()) throws {
    bench = try Workbench(schema)
    context = try Context(path: bench.path, options: options)
  }

  /// The bolt's name and stock, as saved.
  func savedBolt() throws -> [String] {
    try bench.rows("SELECT name, in_stock FROM part WHERE id = 1")
  }
}

extension Sandbox {
  func edit<Subject>(_ key: Key<Subject>, _ change: (inout Editor<Subject>) -> Void) throws {
    var editor = try editor(for: key)
    change(&editor)
    try apply(editor)
  }
}

extension Context {
  @discardableResult
  func save<Subject>(_ key: Key<Subject>, _ change: (inout Editor<Subject>) -> Void) throws -> Save?
  {
    let sandbox = try sandbox()
    try sandbox.edit(key, change)
    return try sandbox.done()
  }
}

/// What `body` throws, in words.
func refusal(_ body: () throws -> Any?) -> String {
  do { return "not refused: \(try body() ?? "nil")" } catch {
    #expect(error is StetError || error is SaveError, "\(type(of: error))")
    return "\(error)"
  }
}

/// The conflicts that stop `body`, as `field` or, for a whole record, as their kind.
func conflicts(stopping body: () throws -> Any?) throws -> [String] {
  do { _ = try body() } catch SaveError.conflicts(let conflicts) {
    return conflicts.map { $0.field ?? "\($0.kind)" }
  }
  return []
}
