import StetEngine
import StetShell
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Reads lines from a person, with editing, history and completion.
final class LineEditor {
  enum Input {
    case line(String)
    /// The terminal sent bytes that are not UTF-8, so the line is not what was typed.
    case undecodable
    case interrupted
    case endOfInput
    case hungUp
  }

  typealias Prompt = [(text: String, style: Style)]

  private static let replacement: Unicode.Scalar = "\u{FFFD}"

  private let editLine: EditLineHandle
  private let keyboard: Keyboard = Keyboard()
  private let historyFile: TypedLines? = StateFolder.path.map(TypedLines.init)
  private let writesHistory: Bool
  /// Set while the line that is running must not be remembered.
  private var skipsLine: Bool = false
  private var ending: Input?
  private var quotedCharacter: Unicode.Scalar?
  private var sawInvalidByte: Bool = false
  private var isAsking: Bool = false
  private var promptWidth: Int = 0
  private var statementLines: [String] = []

  init(writesHistory: Bool, complete: @escaping (_ textBeforeCursor: String) -> Completion?) throws
  {
    self.writesHistory = writesHistory
    editLine = try EditLineHandle(historyCapacity: TypedLines.capacity)
    editLine.nextCharacter = { [unowned self] in nextCharacter() }
    editLine.complete = { [unowned self] in
      !isAsking && apply(complete(editLine.textBeforeCursor))
    }
    loadHistory()
  }

  /// For when `forget` has removed lines from the file. It has judged the running line too.
  func reloadHistory() {
    editLine.clearHistory()
    loadHistory()
    skipsLine = true
  }

  private func loadHistory() {
    for line in historyFile?.load() ?? [] { editLine.addToHistory(line) }
  }

  /// A line is in the history before it runs. Those of a statement wait for its end.
  func readCommand(prompt: Prompt) -> Input {
    let input = read(prompt: prompt)
    if case .line(let line) = input, statementLines.isEmpty,
      !pastedLines.contains(where: { _ in true })
    {
      remember(line)
    }
    return input
  }

  /// Call once a line has run. A statement's first line alone could be a DELETE without its WHERE, so
  /// the lines are remembered as one, unless a comment would then swallow the rest.
  func remember(_ line: String, goesOn: Bool) {
    defer { skipsLine = false }
    guard !skipsLine else { return }
    statementLines.append(line)
    guard !goesOn else { return }
    if statementLines.count == 1 || !statementLines.contains(where: { $0.holds("--") }) {
      remember(
        statementLines.count == 1
          ? line : statementLines.map { $0.drop(while: \.isWhitespace) }.joined(separator: " "))
    }
    statementLines = []
  }

  func forgetOpenStatement() { statementLines = [] }

  private func remember(_ line: String) {
    guard !line.allSatisfy(\.isWhitespace), Passwords(in: Array(line.utf8)).isEmpty,
      editLine.addToHistory(line), writesHistory
    else { return }
    historyFile?.append(line)
  }

  /// The lines that came along with the last one, and are yet to be read.
  var pastedLines: some Sequence<[UInt8]> { keyboard.unreadLines }

  /// A paste cannot have foreseen the question, so what is left of it is no answer.
  func readAnswer(prompt: String) -> Input {
    if keyboard.isInPaste { dropRestOfPaste() }
    isAsking = true
    defer { isAsking = false }
    return read(prompt: [(prompt, .plain)])
  }

  func dropRestOfPaste() {
    if keyboard.dropReadAhead() { Screen.show("the rest of the paste was not run\n") }
  }

  private func read(prompt: Prompt) -> Input {
    promptWidth = DisplayWidth.of(prompt.map(\.text).joined())
    ending = nil
    sawInvalidByte = false
    Signals.take(SIGCONT)
    takeTerminal()
    defer { giveTerminalBack() }
    guard let line = editLine.readLine(prompt: Self.colored(prompt)), ending == nil else {
      Screen.startRow()
      return ending ?? .endOfInput
    }
    return sawInvalidByte && line.unicodeScalars.contains(Self.replacement)
      ? .undecodable : .line(line)
  }

  /// Adds what is certain, or else lists the choices. Returns false if there are none.
  private func apply(_ completion: Completion?) -> Bool {
    guard let completion else { return false }
    if completion.replacement != completion.typed {
      editLine.replaceBeforeCursor(completion.typed, with: completion.replacement)
    } else if completion.choices.count > 1 {
      let window = Screen.size
      Screen.startRow()
      for row in completion.listing(width: window.columns, height: window.rows / 2) {
        Screen.show(row + "\n")
      }
      editLine.drawAfresh()
    }
    return true
  }

  private static func colored(_ prompt: Prompt) -> String {
    let mark = EditLineHandle.invisibleMark
    return prompt.map { text, style in
      guard Screen.usesColor, style != .plain else { return text }
      return mark + style.escape + mark + text + mark + Style.reset + mark
    }.joined()
  }

  private func nextCharacter() -> Unicode.Scalar? {
    if let character = quotedCharacter.take() { return character }
    while ending == nil {
      switch keyboard.next() {
      case .typed(let character):
        if character.endsLine { keyboard.readRestOfBurst() }
        return character
      case .pasted(let character):
        guard character.properties.generalCategory == .control, !character.endsLine else {
          return character
        }
        quotedCharacter = character
        return EditLineHandle.quoteKey
      case .invalidByte:
        sawInvalidByte = true
        return Self.replacement
      case .interrupt:
        keyboard.dropReadAhead()
        Screen.show("^C")
        ending = .interrupted
      case .hungUp:
        ending = .hungUp
      case .suspend:
        giveTerminalBack()
        Signals.suspend()
        Signals.take(SIGCONT)
        resume()
      case .continued:
        giveTerminalBack()
        resume()
      case .resized:
        redrawForNewSize()
      }
    }
    return nil
  }

  private func resume() {
    takeTerminal()
    Screen.show("\r")
    editLine.takeInNewSize()
    editLine.drawAfresh()
  }

  /// The terminal has wrapped the line anew, which libedit cannot know.
  private func redrawForNewSize() {
    editLine.takeInNewSize()
    guard Screen.isCapable else { return }
    let rowsAbove = (promptWidth + DisplayWidth.of(editLine.textBeforeCursor)) / Screen.size.columns
    Screen.show("\r" + String(repeating: "\u{1B}[A", count: rowsAbove) + "\u{1B}[J")
    editLine.drawAfresh()
  }

  private func takeTerminal() {
    TerminalMode.remember()
    editLine.setRaw(true)
    if Screen.isCapable && editLine.isEditing { TerminalMode.bracketPastes() }
  }

  private func giveTerminalBack() {
    editLine.setRaw(false)
    TerminalMode.restore()
  }
}

extension Unicode.Scalar {
  fileprivate var endsLine: Bool { self == "\r" || self == "\n" }
}
