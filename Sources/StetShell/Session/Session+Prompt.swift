import StetDrafts
import StetStore
import StetValues

extension Session {
  /// Stands in the prompt while a statement goes on.
  static let continuation: String = "..."

  /// Such as `item[3*]/person[2]> `.
  package var prompt: String { promptPieces.map(\.text).joined() }

  package var promptPieces: [(text: String, style: Style)] {
    // libedit garbles two escape sequences that have no text between them.
    let name = named.map { [("@" + $0.name, Style.heading), (" ", .plain)] } ?? []
    return name + (isInStatement ? [(Self.continuation, .plain)] : stackPieces) + [("> ", .plain)]
  }

  /// The current table, or the open sandboxes.
  var stackPieces: [(text: String, style: Style)] {
    guard store.depth > 0 else { return [(Self.label(baseTable), .plain)] }
    var pieces: [(text: String, style: Style)] = []
    for level in 1...store.depth {
      if level > 1 { pieces.append(("/", .plain)) }
      pieces.append(promptPiece(level: level))
    }
    return pieces
  }

  func promptPiece(level: Int) -> (text: String, style: Style) {
    let draft = store.stack.drafts[level]
    let (mark, style): (String, Style) =
      draft.isBlocked(asOutermost: level == 1)
      ? ("!", .error) : draft.hasChanges ? ("*", .changed) : ("", .plain)
    return ("\(Self.label(draft.currentTable))[\(subject(of: draft))\(mark)]", style)
  }

  static func label(_ table: String?) -> String {
    table.map(ValueText.escaped) ?? "stet"
  }

  private func subject(of draft: Draft) -> String {
    guard let selection = draft.selection else { return "" }
    let owner =
      selection.tableName == draft.currentTable ? "" : Self.label(selection.tableName) + " "
    guard selection.ids.count == 1, let id = selection.ids.first else {
      return owner + counted(selection.ids.count, "row")
    }
    guard let change = draft[RowAddress(selection.table, id)],
      let table = table(naming: change)
    else { return owner + "1 row" }
    return owner
      + DisplayWidth.shortened(key(id, change.current ?? change.baseline, in: table), to: 40)
  }
}
