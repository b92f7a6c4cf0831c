import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// One INSERT, UPDATE or DELETE on an overlay, whose rows go to a closure and not to the file.
final class StagedStatement {
  let overlay: Overlay
  private let listing: SchemaListing
  /// The fields that the statement gives values for, and what it reads to work them out.
  private(set) var fields: [Field] = []
  private(set) var columns: [Int] = []
  private(set) var inputs: Inputs = Inputs()
  /// Where those fields stand among the overlay's columns.
  private var slots: [Int] = []
  private var text: String = ""
  private var refusal: (any Error)?

  init(on overlay: Overlay, listing: SchemaListing) {
    (self.overlay, self.listing) = (overlay, listing)
  }

  /// `body` gets the row that changes, if any, and the values of `fields`, unless it is deleted.
  func run(_ sql: UserSQL, as reworded: String, _ body: @escaping (Row?, [Cell]?) throws -> Void)
    throws
  {
    (text, fields, columns, slots) = (reworded, [], [], [])
    overlay.onWrite = { [unowned self] row, arguments in
      let isWritten = keepingRefusal {
        try body(row, arguments.isEmpty ? nil : slots.map { Cell(arguments[$0]) })
      }
      if !isWritten, let refusal { throw refusal }
    }
    defer { overlay.onWrite = nil }
    try findInsertedColumns()
    let watcher = SQLGuard()
    watcher.allowsWrite = { request in self.keepingRefusal { try self.note(request) } }
    let noRows = Refusal(.returning)
    do {
      try watcher.watch(overlay.connection) {
        let statement = try Statement(text, on: overlay.connection)
        guard statement.columnCount == 0 else { throw noRows }
        inputs = sql.inputs(
          ofRow: watcher.reads[overlay.table.name] ?? [], reading: watcher.reads,
          in: overlay.view.catalog.schema)
        try statement.binding(overlay.view.parameters).run()
      }
    } catch let error as DatabaseError where error.isAboutReturning {
      throw noRows
    } catch let error as DatabaseError where error.isAboutUpsert {
      throw Refusal(.upsert)
    } catch {
      throw refusal ?? error
    }
  }

  /// SQLite's callbacks can pass on only a code, so the error itself is kept here.
  private func keepingRefusal(_ body: () throws -> Void) -> Bool {
    do { try body() } catch { refusal = error }
    return refusal == nil
  }

  private func note(_ request: Connection.Request) throws {
    guard let name = request.subject, !listing.isInternal(name) else { return }
    guard request.database == "temp" else {
      throw Refusal(.savedTable(name: name))
    }
    if request.action == SQLITE_UPDATE, let column = request.detail { try addSlot(named: column) }
  }

  private func addSlot(named name: String) throws {
    let all = overlay.virtualColumns.slots
    guard let slot = all.firstIndex(where: { $0.name.folded == name.folded }) else {
      _ = try overlay.table.requireField(named: name)
      return
    }
    guard let field = overlay.table.field(at: all[slot].column) else {
      throw Refusal(.restricted(name: name, by: .rowid))
    }
    try field.requireWritable()
    slots.append(slot)
    fields.append(field)
    columns.append(field.column)
  }

  /// A virtual table gets NULL for a column that an INSERT leaves out, where the default is due.
  private func findInsertedColumns() throws {
    let tokens = SQLTokens(text)
    guard let into = tokens.firstIndex(ofKeywords: "into") else { return }
    var next = into + (tokens.has(".", at: into + 2) ? 4 : 2)
    if tokens.has("as", at: next) { next += 2 }
    guard next < tokens.count, !tokens.has("default", at: next) else { return }
    if tokens.has("(", at: next) {
      for index in tokens.group(openingAt: next) { try tokens.name(at: index).map(addSlot) }
    } else {
      let names = overlay.table.fields.filter { $0.restriction == nil }.map(\.name)
      try names.forEach(addSlot)
      let list = names.map(\.asName).commaSeparated
      text = tokens.replacing([next: "(\(list)) \(tokens.text(next..<next + 1))"])
    }
  }
}
