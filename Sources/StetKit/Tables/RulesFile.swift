import Foundation
internal import StetDrafts
internal import StetEngine
internal import StetStore
internal import StetValues

/// The declarations in `FILE-rules`, so that a program and the shell agree on what a database holds.
struct RulesFile {
  let path: String

  func declare(in store: Store) throws {
    // One that is there but cannot be read must not pass for none.
    guard (try? FileManager.default.attributesOfItem(atPath: path)) != nil else { return }
    let text = try failing(atLine: nil) { try String(contentsOfFile: path, encoding: .utf8) }
    let lines = text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }
    for (number, line) in zip(1..., lines) {
      var words = Words(rest: line.drop { $0.isWhitespace || $0 == "\u{FEFF}" })
      guard !words.rest.isEmpty, !words.rest.hasPrefix("#") else { continue }
      guard try failing(atLine: number, { try declare(&words, in: store) }) else {
        throw StetError(.notADeclaration(path: path, line: number))
      }
    }
  }

  /// False if the line is no declaration.
  private func declare(_ words: inout Words, in store: Store) throws -> Bool {
    guard words.keyword() == "declare" else { return false }
    guard !words.rest.isEmpty else { return true }
    let (table, field) = try store.tableAndField(words.dottedName())
    switch (words.keyword(), field) {
    case ("check", nil): _ = try store.declare(table, check: String(words.rest))
    case ("references", let field?):
      let (parent, parentField) = try store.tableAndField(words.dottedName())
      guard words.rest.isEmpty else { return false }
      _ = try store.declare(field, in: table, references: parent, parentField)
    case ("as", let field?):
      let name = words.keyword()
      guard let form = FormName.all.first(where: { $0.description == name }), words.rest.isEmpty
      else { return false }
      _ = try store.declare(field, in: table, as: form)
    default: return false
    }
    return true
  }

  private func failing<Result>(atLine line: Int?, _ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let error where !(error is DatabaseError) {
      throw StetError(.rulesFailed(path: path, line: line, cause: "\(error)"))
    }
  }
}

/// What is left of a line.
private struct Words {
  var rest: Substring

  mutating func keyword() -> String {
    dottedName().joined(separator: ".").lowercased()
  }

  /// `TABLE.FIELD` in its parts, any of which may be in quotes.
  mutating func dottedName() -> [String] {
    var parts = [part()]
    while rest.first == "." {
      rest.removeFirst()
      parts.append(part())
    }
    rest = rest.drop(while: \.isWhitespace)
    return parts
  }

  private mutating func part() -> String {
    if let quote = rest.first, quote == "\"" || quote == "'" {
      for end in rest.indices.dropFirst() where rest[end] == quote {
        guard let content = ValueReader.unquoted(Array(rest[...end].utf8)) else { continue }
        rest = rest[end...].dropFirst()
        return String(decoding: content, as: UTF8.self)
      }
    }
    let word = rest.prefix { !$0.isWhitespace && $0 != "." }
    rest = rest[word.endIndex...]
    return String(word)
  }
}
