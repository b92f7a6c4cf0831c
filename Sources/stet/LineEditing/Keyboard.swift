#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The characters that are typed or pasted, and the signals that come between them.
///
/// libedit's own reader knows no pastes, drops bytes that are not UTF-8, and can miss a signal that
/// comes just before it starts to wait.
final class Keyboard {
  enum Event {
    case typed(Unicode.Scalar)
    case pasted(Unicode.Scalar)
    case invalidByte
    case interrupt
    case suspend
    case continued
    case resized
    case hungUp
  }

  private static let pasteStart: [UInt8] = Array("\u{1B}[200~".utf8)
  private static let pasteEnd: [UInt8] = Array("\u{1B}[201~".utf8)
  /// How long the rest of a sequence or of a burst of input may lag, in milliseconds.
  private static let lag: Int32 = 50

  private var unread: ArraySlice<UInt8> = []
  private(set) var isInPaste: Bool = false
  private var isKeyTranslated: Bool = false

  var unreadLines: some Sequence<[UInt8]> {
    sequence(state: unread) { rest in
      guard !rest.isEmpty else { return nil }
      let line = rest.prefix { $0 != 10 && $0 != 13 }
      rest = rest.dropFirst(line.count + 1)
      let end = line.indices.first { line[$0...].starts(with: Self.pasteEnd) }
      return Array(end.map { line[..<$0] + line[($0 + Self.pasteEnd.count)...] } ?? line)
    }
  }

  func next() -> Event {
    while true {
      if let event = signalEvent() { return event }
      if unread.isEmpty {
        guard waitForInputOrSignal() else { continue }
        guard readMore() else { return .hungUp }
      } else if !isInPaste && skip(Self.pasteStart) {
        isInPaste = true
        readToEndOfPaste()
      } else if skip(Self.pasteEnd) {
        isInPaste = false
      } else if !isInPaste && !isKeyTranslated && translateKey() {
        continue
      } else {
        isKeyTranslated = false
        guard let scalar = takeScalar() else { return .invalidByte }
        if isInPaste && scalar == "\r" { _ = skip([UInt8(ascii: "\n")]) }
        return isInPaste ? .pasted(scalar) : .typed(scalar)
      }
    }
  }

  /// Call at the end of a line. Input that came along with it is a paste too, though unmarked, and
  /// must be read before the terminal's line mode can echo it or cut it short.
  func readRestOfBurst() {
    guard !isInPaste, !unread.isEmpty || hasInput(within: 0) else { return }
    while hasInput(within: Self.lag) && readMore() {}
  }

  /// Forgets input that was read ahead, and says whether there was any that mattered.
  @discardableResult
  func dropReadAhead() -> Bool {
    let end = endOfPaste(after: 0) ?? unread.endIndex
    let text = unread[..<end] + unread[end...].dropFirst(Self.pasteEnd.count)
    (unread, isInPaste, isKeyTranslated) = ([], false, false)
    return text.contains { $0 > UInt8(ascii: " ") }
  }

  /// Returns false if no key's sequence comes next.
  private func translateKey() -> Bool {
    while KeySequence.length(startingIn: unread) == nil && hasInput(within: Self.lag) && readMore()
    {}
    guard let length = KeySequence.length(startingIn: unread), length > 0 else { return false }
    let known = KeySequence(bytes: Array(unread.prefix(length))).known
    (unread, isKeyTranslated) = (known + unread.dropFirst(length), !known.isEmpty)
    return true
  }

  private func signalEvent() -> Event? {
    if Signals.take(SIGINT) { return .interrupt }
    if Signals.take(SIGTSTP) { return .suspend }
    if Signals.take(SIGCONT) { return .continued }
    if Signals.take(SIGWINCH) { return .resized }
    return nil
  }

  /// Returns false for a signal.
  private func waitForInputOrSignal() -> Bool {
    Signals.held { usualMask in
      guard !Signals.hasAnyArrived else { return false }
      var standardInput = fd_set()
      withUnsafeMutableBytes(of: &standardInput) { $0.storeBytes(of: 1, as: Int32.self) }
      return pselect(1, &standardInput, nil, nil, nil, usualMask) > 0 || errno != EINTR
    }
  }

  private func hasInput(within milliseconds: Int32) -> Bool {
    var request = pollfd(fd: STDIN_FILENO, events: Int16(POLLIN), revents: 0)
    return poll(&request, 1, milliseconds) > 0
  }

  /// Returns false when the terminal has gone.
  private func readMore() -> Bool {
    var chunk = [UInt8](repeating: 0, count: 4096)
    let count = read(STDIN_FILENO, &chunk, chunk.count)
    guard count > 0 else { return count < 0 && (errno == EINTR || errno == EAGAIN) }
    if unread.isEmpty { unread = [] }
    unread += chunk[..<count]
    return true
  }

  private func readToEndOfPaste() {
    var searched = 0
    while endOfPaste(after: searched) == nil && !Signals.hasArrived(SIGINT) {
      searched = max(unread.count - Self.pasteEnd.count, 0)
      if hasInput(within: Self.lag) && !readMore() { return }
    }
  }

  private func endOfPaste(after searched: Int) -> Int? {
    unread.indices.dropFirst(searched).first { unread[$0...].starts(with: Self.pasteEnd) }
  }

  private func skip(_ sequence: [UInt8]) -> Bool {
    while unread.count < sequence.count && sequence.starts(with: unread) {
      guard hasInput(within: Self.lag), readMore() else { return false }
    }
    guard unread.starts(with: sequence) else { return false }
    unread.removeFirst(sequence.count)
    return true
  }

  private func takeScalar() -> Unicode.Scalar? {
    let length = min(max((~(unread.first ?? 0)).leadingZeroBitCount, 1), 4)
    while unread.count < length && hasInput(within: Self.lag) && readMore() {}
    let scalar = String(validating: unread.prefix(length), as: UTF8.self)?.unicodeScalars.first
    unread = unread.dropFirst(scalar == nil ? 1 : length)
    return scalar
  }
}
