import StetExchange
import StetShell

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Shows one command's output: directly if it fits the window, and through `$PAGER` if not.
final class Pager: OutputSink {
  private enum State {
    case measuring
    case paging(ForegroundProgram, pipe: Int32)
    case direct
    /// The reader has left the pager, and wants no more.
    case left
  }

  private let mayPage: () -> Bool
  private var state: State = .measuring
  private var heldBack: [UInt8] = []
  private var earlyLines: Int = 0

  init(mayPage: @escaping () -> Bool) {
    self.mayPage = mayPage
  }

  /// Takes nothing while a command reads: a pager has the keyboard, so Ctrl-C could not stop it.
  func offer(_ bytes: UnsafeBufferPointer<UInt8>) -> Int { 0 }

  /// Up to a windowful. What comes after that is paged as usual.
  func offerEarly(_ bytes: UnsafeBufferPointer<UInt8>) throws -> Int {
    let room = max(Screen.size.rows - 2 - earlyLines, 0)
    let lineEnds = Array(bytes.indices.lazy.filter { bytes[$0] == UInt8(ascii: "\n") }.prefix(room))
    guard heldBack.isEmpty, let end = lineEnds.last else { return 0 }
    earlyLines += lineEnds.count
    return try ProgressLine.erased {
      try DescriptorSink(STDOUT_FILENO).offer(UnsafeBufferPointer(rebasing: bytes[...end]))
    }
  }

  func write(_ bytes: UnsafeBufferPointer<UInt8>) {
    switch state {
    case .measuring:
      heldBack += bytes
      let isPageable = Screen.isCapable && mayPage()
      guard !isPageable || overflowsWindow else { return }
      ProgressLine.stop()
      state = (isPageable ? Self.startPaging() : nil) ?? .direct
      defer { heldBack = [] }
      heldBack.withUnsafeBufferPointer(write)
    case .direct:
      ProgressLine.stop()
      _ = writeAll(bytes, to: STDOUT_FILENO)
      ProgressLine.start()
    case .paging(_, let pipe):
      guard !writeAll(bytes, to: pipe) else { return }
      finish()
      state = .left
    case .left: break
    }
  }

  /// Returns when all was shown, or the pager was left.
  func finish() {
    if case .paging(let program, let pipe) = state {
      close(pipe)
      program.wait()
    }
    heldBack.withUnsafeBufferPointer { _ = writeAll($0, to: STDOUT_FILENO) }
    (state, heldBack, earlyLines) = (.measuring, [], 0)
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
