import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let show: Command = Command(
    name: "show", group: .look,
    syntaxes: [
      Syntax(
        "show [[TABLE] KEY]",
        "Show one record, or the selected ones, with what their foreign keys point to."),
      Syntax("show [TABLE] where EXPR", "Show each record that matches, a field a line."),
    ],
    example: ["show recipe 2", "show person where name regexp '^(Edna|Julia) '"]
  ) { session, arguments in
    guard arguments.isEmpty else {
      if arguments.restText.lowercased() == "tables" { throw Refusal(.showTables) }
      var ahead = arguments
      let name = ahead.next?.isKeyword("where") == true ? nil : try ahead.word()
      if case var filter = ahead, filter.take(keyword: "where"), !filter.isEmpty {
        let table = try session.table(name)
        return try session.show(session.store.rows(in: table, session.query(ahead)), in: table)
      }
      let editable = try session.editableView(ofKeyIn: arguments)
      let (table, row) = try session.row(&arguments)
      guard let editable, editable.base === table else { return try session.show([row], in: table) }
      let query = RowQuery(where: session.store.condition(for: row, in: editable))
      return try session.show(session.store.rows(in: editable.view, query), in: editable.view)
    }
    guard session.store.stack.selection != nil else {
      throw arguments.misfit("no record is selected")
    }
    let (table, rows) = (try session.store.selectedTable(), session.store.selectedRows)
    if rows.isEmpty { try session.say("the selected rows are deleted") }
    if !rows.isEmpty { try session.show(rows, in: table) }
  }
}

extension Session {
  fileprivate func show(_ rows: [Row], in table: Table) throws {
    if rows.isEmpty && !printsJSON { try say("no rows", style: .faint) }
    try warn(ofUnplaced: table.unplacedNames)
    for batch in try store.shown(rows, in: table).batches {
      let references = printsJSON ? nil : try store.references(of: Array(batch), in: table)
      for (index, row) in zip(batch.indices, batch) {
        try Interruption.check()
        if index > 0 && !printsJSON { try say("") }
        // Counting may read whole tables, which is too much for each of many records.
        try show(
          row, in: table, referringTo: references?[index - batch.startIndex] ?? [],
          withReferrers: rows.count <= Self.namedRows)
      }
    }
  }

  /// A table that needs its application's code must not keep a record of another from being shown.
  private func readableLinks(to row: Row, in table: Table) throws -> [Referrers] {
    do { return try store.links(to: row, in: table) } catch let error as DatabaseError
      where error.isAboutSQL
    { return [] }
  }

  private func show(
    _ row: Row, in table: Table, referringTo references: [ReferencedRow], withReferrers: Bool
  ) throws {
    guard !printsJSON else {
      return try print(json: table.fields.map { ($0.name, .value(row.record[$0.column])) })
    }
    let address = RowAddress(table.id, row.id)
    let collections = try store.collections(of: row, in: table)
    let names = table.fields.map(\.name) + collections.map(\.name)
    let width = names.map { DisplayWidth.of(ValueText.escaped($0)) }.max() ?? 0
    func line(_ name: String, _ text: String, style: Style = .plain) throws {
      let padding = String(repeating: " ", count: width - DisplayWidth.of(ValueText.escaped(name)))
      let mark = store.depth == 0 ? "" : style == .changed ? "* " : "  "
      try say("\(mark)\(name)\(padding)  \(text)", style: style)
    }
    let changed = store.stack.drafts.compactMap { $0[address]?.changedColumns }
    for field in table.fields {
      let isChanged = changed.contains { $0.contains(field.column) }
      try line(
        field.name, ValueText.text(row.record[field.column], as: field.form),
        style: isChanged ? .changed : .plain)
      for reference in references where reference.column == field.column {
        let target = reference.record.map { caption(of: $0, in: reference.table) }
        try line("", "→ " + (target ?? "no such \(reference.table.name)"), style: .faint)
      }
    }
    for collection in collections {
      try line(collection.name, counted(collection.rows.count, "row"))
      for member in collection.rows.prefix(Self.namedRows) {
        try line("", "→ " + caption(of: member.record, in: collection.table), style: .faint)
      }
      if collection.rows.count > Self.namedRows { try line("", "→ …", style: .faint) }
    }
    if withReferrers && terminal?.width != nil && table.isPlain {
      for link in try readableLinks(to: row, in: table) {
        try say(
          "\(store.depth == 0 ? "" : "  ")← \(counted(link.count, "row")) of \(link.table), by \(link.fields)",
          style: .faint)
      }
    }
    for violation in store.stack.top.violations(at: address) {
      try say("invalid: " + violation.message, style: .error)
    }
  }

}
