import Foundation
import StetStore
import StetValues
import TestSupport
import Testing

@testable import StetShell

/// Replays the manual's transcripts on PostgreSQL, each on a new database made from `Examples/shop-postgres.sql`.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerExampleTests {
  /// The rest of such a line is run on another connection.
  private static let otherWriter: String = "# Meanwhile, in psql: "

  private static let transcripts: [String] = Manual.pages.flatMap { page in
    Manual.transcripts(in: (try? Manual.text(of: page)) ?? "", onServer: true)
  }

  @Test func thereAreSome() {
    #expect(!Self.transcripts.isEmpty)
  }

  @Test(arguments: transcripts) func eachIsUpToDate(transcript: String) throws {
    let replayed = try replay(transcript.split(separator: "\n").map(String.init))
    #expect(replayed == transcript, "today it is:\n\(replayed)")
  }

  private func replay(_ lines: [String]) throws -> String {
    let database = try PostgresDatabase(
      String(contentsOfFile: Project.root + "/Examples/shop-postgres.sql", encoding: .utf8))
    var options = try Options(lines[0].split(separator: " ").dropFirst(2).map { Array($0.utf8) })
    options.store.user = "test"
    options.store.fixedTime = Moment(iso: "2026-12-25T12:00:00Z")
    options.store.historyPath = database.folder.path("history")
    var paths = Paths()
    paths.stateFolder = nil
    let sink = MemorySink()
    let session = try Session(options, file: database.uri(), paths: paths, output: Output(to: sink))
    let runner = ScriptRunner(session, options, errors: nil)
    var replayed = lines[0] + "\n"
    for line in lines.dropFirst() {
      if line.hasPrefix(Self.otherWriter) {
        try database.rows(String(line.dropFirst(Self.otherWriter.count)))
        replayed += line + "\n"
      } else if let command = line.wholeMatch(of: /\w*(?:\[.*\])?> (.*)/)?.1 {
        try session.echo(Array(command.utf8))
        _ = runner.run(Array(command.utf8))
        try session.settle()
        replayed += String(decoding: sink.bytes, as: UTF8.self)
        sink.bytes = []
      }
    }
    return replayed
  }
}
