import Foundation
internal import StetDrafts
internal import StetEngine
internal import StetStore
internal import StetValues

/// The declarations in `FILE-rules`, so that a program and the shell agree on what a database holds.
struct RulesFile {
  let path: String

  func declare(in store: Store) throws {
    // One that is there but cannot be read must not pass for none.
    guard (try? FileManager.default.attributesOfItem(atPath: path)) != nil else { return }
    let contents = try failing(atLine: nil) { try Data(contentsOf: URL(fileURLWithPath: path)) }
    let lines = contents.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    for (number, line) in zip(1..., lines) {
      try failing(atLine: number) {
        guard let command = try TypedLine.checkedCommand(in: Array(line)) else { return }
        _ = try store.declare(command: command)
      }
    }
  }

  private func failing<Result>(atLine line: Int?, _ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let error where !(error is DatabaseError) {
      throw StetError(.rulesFailed(path: path, line: line, cause: "\(error)"))
    }
  }
}
