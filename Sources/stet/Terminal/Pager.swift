import StetShell

/// Shows one command's output: directly if it fits the window, and through `$PAGER` if not.
final class Pager {
  private enum State {
    case measuring
    case paging(ForegroundProgram, pipe: Int32)
    case direct
  }

  private var state: State = Screen.isCapable ? .measuring : .direct
  private var heldBack: [UInt8] = []

  /// Returns false once the reader wants no more.
  func write(_ bytes: UnsafeBufferPointer<UInt8>) -> Bool {
    switch state {
    case .direct:
      return writeAll(bytes, to: STDOUT_FILENO)
    case .paging(_, let pipe):
      return writeAll(bytes, to: pipe)
    case .measuring:
      heldBack += bytes
      guard overflowsWindow else { return true }
      state = Self.startPaging() ?? .direct
      defer { heldBack = [] }
      return heldBack.withUnsafeBufferPointer(write)
    }
  }

  /// Returns when all was shown, or the pager was left.
  func finish() {
    if case .paging(let program, let pipe) = state {
      close(pipe)
      program.wait()
    }
    heldBack.withUnsafeBufferPointer { _ = writeAll($0, to: STDOUT_FILENO) }
    heldBack = []
    state = Screen.isCapable ? .measuring : .direct
  }

  private var overflowsWindow: Bool {
    let window = Screen.size
    var rowsLeft = window.rows - 1
    for line in heldBack.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
      .dropLast()
    {
      rowsLeft -= 1 + max(Self.width(of: line) - 1, 0) / window.columns
      if rowsLeft < 0 { return true }
    }
    return false
  }

  private static func width(of line: ArraySlice<UInt8>) -> Int {
    let runs = line.split(separator: 0x1B, omittingEmptySubsequences: false)
    let uncolored = runs.prefix(1) + runs.dropFirst().map { $0.drop { $0 != 0x6D }.dropFirst() }
    return uncolored.reduce(0) { $0 + $1.withUnsafeBufferPointer(DisplayWidth.of) }
  }

  private static func startPaging() -> State? {
    // A pager that is not installed must not swallow the output.
    let script = """
      export LESS="-R ${LESS--FX}" LESSCHARSET=utf-8
      [ -n "$PAGER" ] || PAGER=$(command -v less || command -v more || echo cat)
      eval "$PAGER"
      case $? in 126|127) cat ;; esac
      """
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else { return nil }
    defer { close(ends[0]) }
    for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    guard let program = try? ForegroundProgram(script: script, input: ends[0]) else {
      close(ends[1])
      return nil
    }
    return .paging(program, pipe: ends[1])
  }
}
