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

  private static let replacement: Unicode.Scalar = "\u{FFFD}"

  private let editLine: EditLineHandle
  private let keyboard: Keyboard = Keyboard()
  private let historyFile: HistoryFile? = HistoryFile()
  private var ending: Input?
  private var quotedCharacter: Unicode.Scalar?
  private var sawInvalidByte: Bool = false

  init() throws {
    editLine = try EditLineHandle(historyCapacity: HistoryFile.capacity)
    editLine.nextCharacter = { [unowned self] in nextCharacter() }
    for line in historyFile?.load() ?? [] { editLine.addToHistory(line) }
  }

  func readCommand(prompt: String) -> Input {
    let input = read(prompt: prompt)
    if case .line(let line) = input, !line.allSatisfy(\.isWhitespace), editLine.addToHistory(line) {
      historyFile?.append(line)
    }
    return input
  }

  /// A paste cannot have foreseen the question, so what is left of it is no answer.
  func readAnswer(prompt: String) -> Input {
    if keyboard.isInPaste { dropRestOfPaste() }
    return read(prompt: prompt)
  }

  func dropRestOfPaste() {
    if keyboard.dropReadAhead() { Screen.show("the rest of the paste was not run\n") }
  }

  private func read(prompt: String) -> Input {
    ending = nil
    sawInvalidByte = false
    Signals.take(SIGCONT)
    takeTerminal()
    defer { giveTerminalBack() }
    guard let line = editLine.readLine(prompt: prompt), ending == nil else {
      Screen.startRow()
      return ending ?? .endOfInput
    }
    return sawInvalidByte && line.unicodeScalars.contains(Self.replacement)
      ? .undecodable : .line(line)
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
        editLine.takeInNewSize()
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
