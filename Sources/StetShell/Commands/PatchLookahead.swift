import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Reads from a patch's coming lines which rows it will change, so that a server is asked about them all at
/// once. It only guesses: a line that it cannot follow is run like any other.
private struct PatchLookahead {
  let session: Session
  var edits: [ExpectedEdit] = []
  /// Whether the last of `edits` is a row that is still open.
  private var isInRow: Bool = false

  init(session: Session) {
    self.session = session
  }

  mutating func read(_ line: [UInt8]) throws {
    var arguments = Arguments(TypedLine.command(in: line) ?? [])
    if arguments.take(keyword: "done") {
      isInRow = false
    } else if arguments.take(keyword: "edit"), !arguments.isEmpty {
      isInRow = false
      let table = try session.table(arguments.word())
      guard let key = try arguments.word(), arguments.isEmpty,
        UnsavedName.number(in: key.typed) == nil
      else { return }
      edits.append(ExpectedEdit(in: table, key: try session.values(ofKey: key, in: table)))
      isInRow = true
    } else if isInRow, arguments.take(keyword: "delete") {
      edits[edits.count - 1].isDelete = true
    } else if isInRow, arguments.take(keyword: "set") {
      let table = edits[edits.count - 1].table
      let field = try table.requireField(named: arguments.fieldName()?.text ?? "")
      guard !arguments.take(symbol: ":=") else { return }
      edits[edits.count - 1].assignments.append(
        (field, try value(of: arguments.rest, for: field, in: table)))
    } else if arguments.take(keyword: "add") {
      isInRow = false
      var insert = ExpectedEdit(in: try session.table(arguments.word()), key: nil)
      while let name = try arguments.fieldName(), arguments.take(symbol: "=") {
        let field = try insert.table.requireField(named: name.text)
        insert.assignments.append(
          (field, try value(of: arguments.adjacentValue().typed, for: field, in: insert.table)))
      }
      edits.append(insert)
    }
  }

  /// A row that `new3` names may be yet to come.
  private func value(of typed: [UInt8], for field: Field, in table: Table) throws -> Value {
    guard field.takesUnsavedKey, let number = UnsavedName.number(in: typed) else {
      return try session.value(of: typed, for: field, in: table)
    }
    return .unsavedKey(number)
  }
}

extension Session {
  /// Call before each line of a script, once `lines` has given it.
  func lookAhead(from line: [UInt8], in lines: LineReader) throws {
    // Its declarations come before it opens, and give its values their meaning.
    guard let running = patch, running.hasOpened, store.depth == running.depth + 1,
      lines.number > running.lookahead?.lastLine ?? 0, store.dialect.capabilities.answersOverNetwork
    else { return }
    let coming = [line] + lines.waitingLines
    var lookahead = PatchLookahead(session: self)
    for line in coming {
      do { try lookahead.read(line) } catch is Refusal { continue }
    }
    patch?.lookahead = (try store.askAhead(about: lookahead.edits), lines.number + coming.count - 1)
  }
}
