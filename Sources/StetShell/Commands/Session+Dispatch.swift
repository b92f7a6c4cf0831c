import StetDrafts
import StetStore

extension Session {
  /// Runs one line. If it throws, the drafts are as they were, apart from what a save took in.
  package func run(line: [UInt8]) throws {
    guard line.count <= Limits.lineBytes else { throw Refusal(.lineTooLong) }
    guard let text = Self.command(in: line) else { return }
    guard text.withUnsafeBufferPointer(\.isValidUTF8) else {
      throw Refusal(.lineNotUTF8)
    }
    var arguments = Arguments(text)
    guard let name = try arguments.word() else { return }
    let command = try Command.named(name)
    arguments.usage = command.syntaxes[0].usage
    defer { store.restIfDue() }
    try command.run(self, &arguments)
    if output.hasBacklog { try settle() }
  }

  /// A line without what may surround it, or nil if it is blank or a comment.
  static func command(in line: [UInt8]) -> [UInt8]? {
    line.withUnsafeBufferPointer { bytes in
      let start = bytes.first == 0xEF && bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
      let text = bytes.part(start..<bytes.count).withoutPadding
      guard let first = text.first, first != UInt8(ascii: "#") else { return nil }
      return text.count == line.count ? line : Array(text)
    }
  }
}
