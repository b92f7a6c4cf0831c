import StetDrafts
import StetStore
import StetValues

/// Prints rows as an aligned table, or as JSON. It streams: the first rows decide the widths.
final class RowPrinter {
  private let fields: [Field]
  private let forms: [Form]
  private let session: Session
  private let output: Output
  private let showsStates: Bool
  /// Whether the cells are stet's own words, which need no quotes, and not users' values.
  private let holdsLabels: Bool
  /// For JSON: what stands before each value.
  private let memberPrefixes: [[UInt8]]?
  /// How to see the fields that do not fit.
  var remedy: String = "select can name them"
  private(set) var count: Int = 0
  private var firstRows: [(cells: [[UInt8]], state: ListedRow.State)] = []
  private var firstRowsSize: Int = 0
  private var grid: Grid?

  private static let measuredRows: Int = 1000
  private static let measuredBytes: Int = 1 << 20

  init(_ fields: [Field], in session: Session, showsStates: Bool, holdsLabels: Bool = false) {
    (self.fields, self.session, output) = (fields, session, session.output)
    (self.showsStates, self.holdsLabels) = (showsStates, holdsLabels)
    forms = fields.map(\.form)
    memberPrefixes =
      session.printsJSON
      ? Self.distinct(fields.map(\.name)).enumerated().map { position, name in
        var bytes = Array((position == 0 ? "{" : ",").utf8)
        JSONText.append(string: name, to: &bytes)
        return bytes + ":".utf8
      } : nil
  }

  /// A reader of JSON keeps only one member of a name, so a repeat is numbered, as SQLite does: `id:1`.
  private static func distinct(_ names: [String]) -> [String] {
    var (taken, seen): (Set<String>, [String: Int]) = (Set(names), [:])
    return names.map { name in
      guard var count = seen.updateValue(seen[name] ?? 0, forKey: name) else { return name }
      repeat { count += 1 } while !taken.insert("\(name):\(count)").inserted
      seen[name] = count
      return "\(name):\(count)"
    }
  }

  func add(_ row: ListedRow) throws {
    try add(state: row.state) { position, bytes in
      append(row.cells[position], at: position, to: &bytes)
    }
  }

  func add(_ record: Record) throws {
    try add(state: .saved) { position, bytes in
      record.withCell(at: fields[position].column) { append($0, at: position, to: &bytes) }
    }
  }

  func finish() throws {
    guard memberPrefixes == nil, !fields.isEmpty else { return }
    if grid == nil { try printFirstRows(mayGrow: false) }
    let hidden = fields.dropFirst(grid?.columns.count ?? fields.count).map(\.name)
    if !hidden.isEmpty, let width = session.terminal?.width {
      let lines = wrapped(
        "\(counted(hidden.count, "field")) did not fit (\(remedy)): \(hidden.commaSeparated)",
        to: width - 1)
      for line in lines.prefix(2) + [lines.dropFirst(2).joined(separator: " ")] where !line.isEmpty
      {
        try session.say(DisplayWidth.shortened(line, to: width - 1), style: .faint)
      }
    }
    guard !holdsLabels, count == 0 || session.terminal?.width != nil else { return }
    try session.say(count == 0 ? "no rows" : counted(count, "row"), style: .faint)
  }

  @inline(__always)
  private func append(_ cell: Cell, at position: Int, to bytes: inout [UInt8]) {
    if memberPrefixes != nil { return JSONText.append(cell, to: &bytes) }
    guard holdsLabels else { return ValueText.append(cell, as: forms[position], to: &bytes) }
    if case .text(let text) = cell {
      return Quoting.appendEscaped(text, inQuotes: false, to: &bytes)
    }
    if !cell.isNull { ValueText.append(cell, as: .integer, to: &bytes) }
  }

  @inline(__always)
  private func add(state: ListedRow.State, _ append: (Int, inout [UInt8]) -> Void) throws {
    count += 1
    if let memberPrefixes {
      for (position, prefix) in memberPrefixes.enumerated() {
        output.bytes += prefix
        append(position, &output.bytes)
      }
      output.bytes.append(UInt8(ascii: "}"))
      return try output.endLine()
    }
    if let grid { return try print(in: grid, mark: state.mark, style: state.style, append) }
    let cells = fields.indices.map { position in
      var bytes: [UInt8] = []
      append(position, &bytes)
      firstRowsSize += bytes.count
      return bytes
    }
    firstRows.append((cells, state))
    if count >= Self.measuredRows || firstRowsSize >= Self.measuredBytes {
      try printFirstRows(mayGrow: true)
    }
  }

  private func printFirstRows(mayGrow: Bool) throws {
    let headers = fields.map { Array(ValueText.escaped($0.name).utf8) }
    let grid = Grid(
      fields, rows: [headers] + firstRows.map(\.cells),
      window: session.terminal?.width.map { $0 - (showsStates ? 2 : 0) }, mayGrow: mayGrow)
    if !mayGrow, firstRows.count == 1, grid.columns.count < fields.count,
      let width = session.terminal?.width
    {
      return try printUpright(firstRows[0], headers: headers, width: width)
    }
    self.grid = grid
    try print(in: grid, mark: " ", style: .heading) { $1 += headers[$0] }
    for row in firstRows {
      try print(in: grid, mark: row.state.mark, style: row.state.style) { $1 += row.cells[$0] }
    }
    firstRows = []
  }

  /// One row that is too wide has room for all its fields, a line each.
  private func printUpright(
    _ row: (cells: [[UInt8]], state: ListedRow.State), headers: [[UInt8]], width: Int
  ) throws {
    let names = headers.map {
      DisplayWidth.shortened(String(decoding: $0, as: UTF8.self), to: width / 3)
    }
    let indent = (names.map(DisplayWidth.of).max() ?? 0) + 2
    for (name, cell) in zip(names, row.cells) {
      let label =
        (showsStates ? "\(row.state.mark) " : "") + name
        + String(repeating: " ", count: indent - DisplayWidth.of(name))
      try session.say(
        DisplayWidth.shortened(label + String(decoding: cell, as: UTF8.self), to: width - 1),
        style: row.state.style)
    }
  }

  @inline(__always)
  private func print(
    in grid: Grid, mark: Unicode.Scalar, style: Style,
    _ append: (Int, inout [UInt8]) -> Void
  ) throws {
    let isColored = style != .plain && session.usesColor
    if isColored { output.bytes += style.escape.utf8 }
    if showsStates { output.bytes += [UInt8(ascii: mark), UInt8(ascii: " ")] }
    grid.appendRow(to: &output.bytes, append)
    if isColored { output.bytes += Style.reset.utf8 }
    try output.endLine()
  }
}

extension ListedRow.State {
  fileprivate var mark: Unicode.Scalar {
    switch self {
    case .saved: " "
    case .changed: "*"
    case .new: "+"
    case .invalid: "!"
    }
  }

  fileprivate var style: Style {
    switch self {
    case .saved: .plain
    case .changed: .changed
    case .new: .added
    case .invalid: .error
    }
  }
}
