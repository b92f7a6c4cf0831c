import Foundation

/// The built `stet`, or another program, on a real terminal of its own.
package final class PseudoTerminal {
  /// What a terminal sends for keys that have no character.
  package enum Key {
    package static let enter: String = "\r"
    package static let tab: String = "\t"
    package static let backspace: String = "\u{7F}"
    package static let up: String = "\u{1B}[A"
    package static let left: String = "\u{1B}[D"

    package static func control(_ letter: Unicode.Scalar) -> String {
      String(Unicode.Scalar(UInt8(ascii: letter) & 0x1F))
    }
  }

  /// The program's `HOME` and working folder, which keeps tests out of the real ones.
  package let home: TemporaryFolder
  private let child: ChildProcess
  private let master: Channel
  private var searched: Int = 0

  package init(
    _ arguments: [String] = [], environment: [String: String] = [:], home: TemporaryFolder? = nil,
    columns: UInt16 = 80, rows: UInt16 = 24, program: String = Project.stet
  ) throws {
    let home = try home ?? TemporaryFolder()
    let master = Channel()
    child = try ChildProcess(
      ["setsid", "--ctty", program] + arguments,
      environment: ["TERM": "xterm", "HOME": home.root].merging(environment) { $1 },
      directory: home.root
    ) {
      var ours: Int32 = -1
      var theirs: Int32 = -1
      var size = winsize(ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0)
      guard openpty(&ours, &theirs, nil, nil, &size) == 0 else {
        throw ProcessFailure(description: "cannot open a pseudo-terminal")
      }
      master.adopt(ours)
      return (theirs, theirs, theirs)
    }
    self.home = home
    self.master = master
  }

  package var id: pid_t { child.id }

  /// All that the program has written so far, escape sequences included.
  package var rawOutput: String { master.text }

  /// The same without escape sequences and carriage returns.
  package var output: String { String(decoding: plainBytes, as: UTF8.self) }

  /// Whether the terminal echoes and collects whole lines, as it does for a fresh shell.
  package var isInLineMode: Bool {
    var settings = termios()
    let wanted = tcflag_t(ICANON | ECHO)
    return tcgetattr(master.descriptor, &settings) == 0 && settings.c_lflag & wanted == wanted
  }

  package func send(_ keys: String) throws {
    try send(bytes: Array(keys.utf8))
  }

  package func send(bytes: [UInt8]) throws {
    if master.isOpen { master.unsent = bytes[...] }
    try wait(until: "the program takes its input") { master.unsent.isEmpty }
  }

  /// Sends text the way a terminal does when bracketed paste is on.
  package func paste(_ text: String) throws {
    try send("\u{1B}[200~" + text + "\u{1B}[201~")
  }

  /// Types a line and Enter, and returns what was written up to and including `text`.
  @discardableResult
  package func enter(_ line: String, until text: String) throws -> String {
    try send(line + Key.enter)
    return try wait(for: text)
  }

  /// Reads until `text` appears in `output` after whatever was last waited for, and returns that
  /// stretch.
  @discardableResult
  package func wait(for text: String) throws -> String {
    var stretch = ""
    try wait(until: "\(text.debugDescription) appears") {
      let unseen = plainBytes.dropFirst(searched)
      guard let found = unseen.firstRange(of: text.utf8) else {
        if master.isOpen { return false }
        throw ProcessFailure(description: report("the program ended without \(text)"))
      }
      stretch = String(decoding: unseen[..<found.upperBound], as: UTF8.self)
      searched = found.upperBound
      return true
    }
    return stretch
  }

  /// Keeps reading until `condition` holds.
  package func wait(until goal: String, _ condition: () throws -> Bool) throws {
    try Channel.pump([master], until: condition) { report("gave up waiting until \(goal)") }
  }

  package func resize(columns: UInt16, rows: UInt16) {
    var size = winsize(ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0)
    _ = ioctl(master.descriptor, UInt(TIOCSWINSZ), &size)
  }

  package func kill(_ signal: Int32 = SIGKILL) {
    child.send(signal: signal)
  }

  /// Closes the terminal, as a dropped connection or a closed window does.
  package func hangUp() {
    master.close()
  }

  /// Waits for the end and returns the exit code, or 128 plus the signal that caused it.
  @discardableResult
  package func finish() throws -> Int32 {
    try wait(until: "the program ends") { !master.isOpen && child.status != nil }
    return child.status ?? -1
  }

  private var plainBytes: [UInt8] {
    var plain: [UInt8] = []
    var bytes = master.received.makeIterator()
    while let byte = bytes.next() {
      if byte == 0x1B {
        guard bytes.next() == UInt8(ascii: "[") else { continue }
        while let part = bytes.next(), part < 0x40 {}
      } else if byte != UInt8(ascii: "\r") {
        plain.append(byte)
      }
    }
    return plain
  }

  private func report(_ problem: String) -> String {
    "\(problem); the terminal shows:\n\(output.suffix(3000))"
  }
}
