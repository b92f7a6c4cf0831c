import StetDrafts
import StetStore
import TestSupport

@testable import StetShell

/// A session whose output is kept, for tests that need no process.
final class InProcessShell {
  let session: Session
  /// Whatever must live as long as the shell, such as a temporary database.
  var owner: Any?
  private let stateFolder: TemporaryFolder
  private let sink: MemorySink = MemorySink()

  /// On the sample store, unless the arguments name a file.
  init(_ arguments: String...) throws {
    var options = try Options(
      (arguments + ["--now", "2026-12-25T12:00:00Z"]).map { Array($0.utf8) })
    options.store.user = "test"
    stateFolder = try TemporaryFolder()
    var paths = Paths()
    paths.stateFolder = stateFolder.root
    session = try Session(
      options, file: options.paths.first, paths: paths, output: Output(to: sink))
  }

  var prompt: String { session.prompt }

  /// Runs lines that must succeed, and returns the last one's output.
  @discardableResult
  func run(_ lines: String...) throws -> String {
    for line in lines {
      sink.bytes = []
      do { try session.run(line: Array(line.utf8)) } catch { throw Failure(error, in: session) }
      try session.settle()
    }
    return String(decoding: sink.bytes.dropLast(), as: UTF8.self)
  }

  /// What a terminal would show for a line, whether it succeeds or not.
  func outcome(of line: String) -> String {
    defer { try? session.settle() }
    do { return try run(line) } catch {
      let failure = Failure(error, in: session)
      return (failure.details + [failure.message]).joined(separator: "\n")
    }
  }

  /// The error of a line, or "" if it succeeds.
  func error(_ line: String) -> String {
    defer { try? session.settle() }
    do { try run(line) } catch { return Failure(error, in: session).message }
    return ""
  }
}
