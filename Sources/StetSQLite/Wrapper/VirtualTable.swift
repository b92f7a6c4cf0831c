import CStetSQLite
import StetDrafts
import StetEngine

/// Rows that live in Swift and that SQL can read. Subclasses supply the rows.
///
/// While the object lives, its `name` works as a table in any statement.
class VirtualTable {
  /// `sqlite3_value`s, valid during one call.
  typealias Arguments = UnsafeBufferPointer<OpaquePointer?>

  let name: String
  let declaration: String
  let connection: Connection

  init(name: String, declaration: String, on connection: Connection) {
    self.name = name
    self.declaration = declaration
    self.connection = connection
    let owner = Unmanaged.passUnretained(self).toOpaque()
    sqlite3_create_module(connection.handle, name, VirtualTableModule.shared, owner)
  }

  deinit { sqlite3_create_module(connection.handle, name, nil, nil) }

  /// Chooses the constraints and the order that a cursor will look after itself.
  func plan(_ query: UnsafeMutablePointer<sqlite3_index_info>) {}

  func makeCursor() -> VirtualCursor { VirtualCursor() }

  /// One row of an INSERT, UPDATE or DELETE, in the layout of SQLite's `xUpdate`.
  func write(_ arguments: Arguments) throws {
    throw Refusal(.unwritable(name: name))
  }
}

/// A position in a virtual table. This one has no rows.
class VirtualCursor {
  final var isAtEnd: Bool = true

  func start(plan: Int, arguments: VirtualTable.Arguments) throws {}
  /// Asked only of a table that is declared with a rowid.
  func rowid() -> Int64 { 0 }
  func advance() throws {}
  func give(column: Int, to context: OpaquePointer?) {}
}

/// The C callbacks, which hand every call on to the two classes above.
private enum VirtualTableModule {
  /// SQLite's struct, followed by the Swift object that it stands for.
  private struct Wrapper<Base, Object: AnyObject> {
    var base: Base
    let object: Unmanaged<Object>

    static func allocate(_ base: Base, _ object: Unmanaged<Object>) -> UnsafeMutablePointer<Base> {
      let pointer = UnsafeMutablePointer<Self>.allocate(capacity: 1)
      pointer.initialize(to: Self(base: base, object: object))
      return UnsafeMutableRawPointer(pointer).assumingMemoryBound(to: Base.self)
    }

    static func object(of base: UnsafeMutablePointer<Base>?) -> Unmanaged<Object>? {
      UnsafeRawPointer(base)?.assumingMemoryBound(to: Self.self).pointee.object
    }
  }

  private typealias TableWrapper = Wrapper<sqlite3_vtab, VirtualTable>
  private typealias CursorWrapper = Wrapper<sqlite3_vtab_cursor, VirtualCursor>

  private static func table(_ base: UnsafeMutablePointer<sqlite3_vtab>?) -> VirtualTable? {
    TableWrapper.object(of: base)?.takeUnretainedValue()
  }

  private static func cursor(_ base: UnsafeMutablePointer<sqlite3_vtab_cursor>?) -> VirtualCursor? {
    CursorWrapper.object(of: base)?.takeUnretainedValue()
  }

  private static func reporting(
    to table: UnsafeMutablePointer<sqlite3_vtab>?, _ body: () throws -> Void
  ) -> Int32 {
    do {
      try body()
      return SQLITE_OK
    } catch {
      let failure = error as? DatabaseError
      sqlite3_free(table?.pointee.zErrMsg)
      table?.pointee.zErrMsg = stet_copy_message(failure?.message ?? "\(error)")
      return failure?.code ?? DatabaseError.callbackCode
    }
  }

  nonisolated(unsafe) static let shared: UnsafePointer<sqlite3_module> = {
    var module = sqlite3_module()
    module.xConnect = { database, owner, _, _, table, _ in
      guard let owner else { return SQLITE_ERROR }
      let object = Unmanaged<VirtualTable>.fromOpaque(owner)
      let code = sqlite3_declare_vtab(database, object.takeUnretainedValue().declaration)
      if code == SQLITE_OK { table?.pointee = TableWrapper.allocate(sqlite3_vtab(), object) }
      return code
    }
    module.xCreate = module.xConnect
    module.xDisconnect = { table in
      table?.deallocate()
      return SQLITE_OK
    }
    module.xDestroy = module.xDisconnect
    module.xBestIndex = { base, query in
      if let query { table(base)?.plan(query) }
      return SQLITE_OK
    }
    module.xOpen = { base, cursor in
      guard let object = table(base)?.makeCursor() else { return SQLITE_ERROR }
      cursor?.pointee = CursorWrapper.allocate(sqlite3_vtab_cursor(), .passRetained(object))
      return SQLITE_OK
    }
    module.xClose = { base in
      CursorWrapper.object(of: base)?.release()
      base?.deallocate()
      return SQLITE_OK
    }
    module.xFilter = { base, plan, _, count, arguments in
      reporting(to: base?.pointee.pVtab) {
        try cursor(base)?.start(
          plan: Int(plan), arguments: .init(start: arguments, count: Int(count)))
      }
    }
    module.xNext = { base in reporting(to: base?.pointee.pVtab) { try cursor(base)?.advance() } }
    module.xEof = { cursor($0)?.isAtEnd == false ? 0 : 1 }
    module.xColumn = { base, context, column in
      cursor(base)?.give(column: Int(column), to: context)
      return SQLITE_OK
    }
    module.xRowid = { base, rowid in
      rowid?.pointee = cursor(base)?.rowid() ?? 0
      return SQLITE_OK
    }
    module.xUpdate = { base, count, arguments, _ in
      reporting(to: base) { try table(base)?.write(.init(start: arguments, count: Int(count))) }
    }
    let pointer = UnsafeMutablePointer<sqlite3_module>.allocate(capacity: 1)
    pointer.initialize(to: module)
    return UnsafePointer(pointer)
  }()
}
