import CStetSQLite
import StetDrafts
import StetEngine

private final class FunctionBody {
  let call: ([Value]) throws -> Value

  init(_ call: @escaping ([Value]) throws -> Value) {
    self.call = call
  }
}

extension Connection {
  /// Adds a SQL function that takes any number of arguments.
  func define(function name: String, flags: Int32 = 0, _ body: @escaping ([Value]) throws -> Value)
  {
    sqlite3_create_function_v2(
      handle, name, -1, SQLITE_UTF8 | flags, Unmanaged.passRetained(FunctionBody(body)).toOpaque(),
      { context, count, arguments in
        let body = Unmanaged<FunctionBody>.fromOpaque(sqlite3_user_data(context))
        let values = UnsafeBufferPointer(start: arguments, count: Int(count))
        do {
          let result = try body.takeUnretainedValue().call(values.map { Value(Cell($0)) })
          result.withCell { $0.give(to: context) }
        } catch {
          sqlite3_result_error(context, "\(error)", -1)
          sqlite3_result_error_code(context, DatabaseError.callbackCode)
        }
      }, nil, nil, { $0.map { Unmanaged<FunctionBody>.fromOpaque($0).release() } })
  }

  /// Adds a function that does nothing, for triggers that only call it to tell their application.
  package func define(silentFunction name: String) {
    define(function: name) { _ in .null }
  }

  /// Fills in for a collation that only the application has, with one that is never to
  /// be asked. SQLite needs one even to scan a WITHOUT ROWID table whose key uses it.
  func defineStandIn(collation name: String, tripwire: Tripwire) {
    sqlite3_create_collation_v2(
      handle, name, SQLITE_UTF8, Unmanaged.passRetained(tripwire).toOpaque(),
      { context, _, _, _, _ in
        context.map { Unmanaged<Tripwire>.fromOpaque($0).takeUnretainedValue().trip() }
        return 1
      }, { $0.map { Unmanaged<Tripwire>.fromOpaque($0).release() } })
  }
}

/// Tells whether a stand-in collation compared anything, in which case nothing may be committed.
final class Tripwire {
  var wasAsked: Bool = false
  /// It only grows, so a statement can tell its own comparisons from earlier ones.
  private(set) var comparisonCount: Int = 0

  fileprivate func trip() {
    wasAsked = true
    comparisonCount += 1
  }
}
