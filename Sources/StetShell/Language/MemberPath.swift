import StetDrafts
import StetEngine
import StetValues

/// The way to one member of a JSON value, as in `.theme.size` or `[0]`.
struct MemberPath: CustomStringConvertible {
  enum Step: Equatable {
    case name([UInt8])
    case index(Int)
  }

  var steps: [Step] = []

  /// As it would be typed after the field.
  var description: String {
    steps.map { step in
      switch step {
      case .index(let index): return "[\(index)]"
      case .name(let name):
        let isBare =
          !name.isEmpty && name.allSatisfy { $0 > 32 && !".[]\"'=:\\".utf8.contains($0) }
          && name.withUnsafeBufferPointer { Quoting.isPrintable($0) }
        return "." + (isBare ? String(decoding: name, as: UTF8.self) : Spelling.quoted(name))
      }
    }.joined()
  }
}

extension Arguments {
  /// Reads `FIELD.PATH`, if the next word is one.
  mutating func member(of table: Table) throws -> (field: Field, path: MemberPath)? {

    var best: (field: Field, rest: Arguments)?
    var (ahead, name) = (self, "")
    // A field's name may have dots of its own.
    while let part = try ahead.pathPart(), ahead.touchesNext, name.utf8.count < 1000 {
      name += part.text
      if let field = table.field(named: name) { best = (field, ahead) }
      guard ahead.take(symbol: ".") else { break }
      name += "."
    }
    guard let field = best?.field, var rest = best?.rest else { return nil }
    var path = MemberPath()
    while rest.touchesNext, rest.rest(startsWithAnyOf: ".[") {
      let isIndex = rest.take(symbol: "[")
      guard isIndex || (rest.take(symbol: ".") && rest.touchesNext), let part = try rest.pathPart(),
        !isIndex || rest.take(symbol: "]"),
        !isIndex || part.isQuoted || Int(part.text) ?? -1 >= 0, path.steps.count < 100
      else { throw Refusal(.badPath(field: field.name)) }
      path.steps.append(
        Int(part.text).flatMap { isIndex && !part.isQuoted ? .index($0) : nil }
          ?? .name(ValueReader.unquoted(part.typed) ?? part.typed))
    }
    guard !path.steps.isEmpty else { return nil }
    guard !rest.touchesNext || rest.rest(startsWithAnyOf: "=:") else {
      throw Refusal(.badPath(field: field.name))
    }
    self = rest
    return (field, path)
  }
}
