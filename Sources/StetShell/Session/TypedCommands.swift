import StetValues

/// The lines that have built the open sandboxes, for a proposal to show its reviewer. Work that was cancelled
/// or undone is no part of that, and its values must not be stored.
struct TypedCommands {
  /// What a command has done to the stack.
  enum Effect {
    case change, fold
    /// It only looked, or it cancelled, undid or redid.
    case other
  }

  private struct Entry {
    /// It counts while so many of its sandbox's steps are done.
    let stepCount: Int
    let lines: [[UInt8]]
  }

  private struct Sandbox {
    var entries: [Entry] = []
    var stepCount: Int = 0

    var hasUndoneSteps: Bool { entries.last?.stepCount ?? 0 > stepCount }

    /// One more than can be shown, if there are that many.
    var lines: [[UInt8]] {
      Array(entries.filter { $0.stepCount <= stepCount }.flatMap(\.lines).prefix(mostLines + 1))
    }
  }

  private var sandboxes: [Sandbox] = []
  /// Those of a command or a statement that has yet to end.
  private var open: [[UInt8]] = []

  static let mostLines: Int = 100
  private static let mostBytesInLine: Int = 2000

  /// Whether the outermost sandbox has more lines than can be shown. Only an undo there can make room again,
  /// so a long script need not be followed otherwise.
  private(set) var isFull: Bool = false

  /// `depth` is the stack's before the line runs.
  mutating func add(_ line: [UInt8], at depth: Int, continuesStatement: Bool) {
    isFull = false
    // Others are left from a command that failed, or are the `source` that led here.
    if !continuesStatement { open = [] }
    sandboxes.removeLast(max(sandboxes.count - depth, 0))
    guard open.count <= Self.mostLines else { return }
    // Cut anywhere else, half a URI could no longer be told from other text.
    let isLong = line.count > Self.mostBytesInLine
    open.append(
      isLong
        ? line.prefix(Self.mostBytesInLine).prefix { !":=".utf8.contains($0) } + "…".utf8 : line)
  }

  /// Ends the command, which has left so many steps done in the sandbox at `depth`, which is at least 1.
  mutating func finish(with effect: Effect, at depth: Int, stepCount: Int) {
    defer {
      open = []
      isFull = sandboxes[0].entries.count > Self.mostLines && !sandboxes[0].hasUndoneSteps
    }
    let child = effect == .fold && sandboxes.count > depth ? sandboxes[depth] : nil
    sandboxes.removeLast(max(sandboxes.count - depth, 0))
    while sandboxes.count < depth { sandboxes.append(Sandbox()) }
    let top = depth - 1
    let earlier = sandboxes[top].stepCount
    sandboxes[top].stepCount = stepCount
    guard effect == .change || (effect == .fold && stepCount > earlier) else { return }
    // A new step takes the place of those that were undone.
    while stepCount > earlier, sandboxes[top].entries.last?.stepCount ?? 0 > earlier {
      sandboxes[top].entries.removeLast()
    }
    guard sandboxes[top].entries.count <= Self.mostLines else { return }
    sandboxes[top].entries.append(Entry(stepCount: stepCount, lines: (child?.lines ?? []) + open))
  }

  /// Those of the outermost sandbox.
  var lines: [String] {
    let all = sandboxes.first?.lines ?? []
    return all.prefix(Self.mostLines).map { bytes in
      let line = String(decoding: bytes, as: UTF8.self)
      return line.mayHoldPassword ? line.prefix(while: \.isLetter) + " …" : line
    } + (all.count > Self.mostLines ? ["… and more"] : [])
  }
}
