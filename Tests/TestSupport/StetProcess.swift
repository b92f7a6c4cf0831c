import Foundation

/// The built `stet`, or another program, with pipes for its three streams.
///
/// Its output is read only during a call, so between calls it faces a stalled reader. It inherits
/// little of the environment beyond `PATH`.
package final class StetProcess {
  package struct Result: Equatable, Sendable {
    /// The exit code, or 128 plus the signal that ended the process.
    package let status: Int32
    package let output: String
    package let errors: String
  }

  private let child: ChildProcess
  private let inputPipe: Channel
  private let outputPipe: Channel
  private let errorPipe: Channel
  private var searchedOutput: Int = 0

  /// Runs to the end with `input` as standard input.
  @discardableResult
  package static func run(
    _ arguments: [String] = [], input: String = "", environment: [String: String] = [:],
    directory: String? = nil, program: String = Project.stet
  ) throws -> Result {
    let process = try StetProcess(
      arguments, environment: environment, directory: directory, program: program)
    try process.send(input)
    return try process.finish()
  }

  package static func runUnprivileged(_ arguments: [String], input: String) throws -> Result {
    try run(Project.unprivilegedStet + arguments, input: input, program: "env")
  }

  package init(
    _ arguments: [String] = [], environment: [String: String] = [:], directory: String? = nil,
    program: String = Project.stet
  ) throws {
    let (input, output, errors) = (Channel(), Channel(), Channel())
    child = try ChildProcess([program] + arguments, environment: environment, directory: directory)
    {
      (
        try Self.connect(input, keeping: 1), try Self.connect(output, keeping: 0),
        try Self.connect(errors, keeping: 0)
      )
    }
    (inputPipe, outputPipe, errorPipe) = (input, output, errors)
  }

  package var id: pid_t { child.id }
  package var isRunning: Bool { child.status == nil }
  /// All that has been read so far.
  package var output: String { outputPipe.text }
  package var errors: String { errorPipe.text }

  package func send(_ text: String) throws {
    try send(bytes: Array(text.utf8))
  }

  package func send(bytes: [UInt8]) throws {
    if inputPipe.isOpen { inputPipe.unsent = bytes[...] }
    try pump(for: "the process to take its input") { inputPipe.unsent.isEmpty }
  }

  /// Reads standard output until `text` appears after whatever was last waited for, and returns what
  /// came in between.
  @discardableResult
  package func wait(for text: String) throws -> String {
    let start = searchedOutput
    try pump(for: "\(text.debugDescription) in the output") {
      if let found = outputPipe.received[searchedOutput...].firstRange(of: text.utf8) {
        searchedOutput = found.upperBound
        return true
      }
      guard outputPipe.isOpen || errorPipe.isOpen else {
        throw ProcessFailure(description: report("the output ended without \(text)"))
      }
      return false
    }
    return String(
      decoding: outputPipe.received[start..<searchedOutput - text.utf8.count], as: UTF8.self)
  }

  /// Stops listening, as `head` does.
  package func closeOutput() {
    outputPipe.close()
  }

  package func kill(_ signal: Int32 = SIGKILL) {
    child.send(signal: signal)
  }

  /// Ends the input, reads what is left and waits for the process to end.
  @discardableResult
  package func finish() throws -> Result {
    inputPipe.close()
    try pump(for: "the process to end") { !outputPipe.isOpen && !errorPipe.isOpen && !isRunning }
    return Result(status: child.status ?? -1, output: output, errors: errors)
  }

  private func pump(for goal: String, until isDone: () throws -> Bool) throws {
    try Channel.pump([inputPipe, outputPipe, errorPipe], until: isDone) {
      report("gave up waiting for \(goal)")
    }
  }

  private func report(_ problem: String) -> String {
    "\(problem)\noutput: \(output.suffix(2000))\nerrors: \(errors.suffix(2000))"
  }

  /// Makes a pipe, gives one end to `channel` and returns the other.
  private static func connect(_ channel: Channel, keeping end: Int) throws -> Int32 {
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else { throw ProcessFailure(description: "cannot make a pipe") }
    channel.adopt(ends[end])
    return ends[1 - end]
  }
}
