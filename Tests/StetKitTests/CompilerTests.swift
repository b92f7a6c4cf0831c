import Foundation
import TestSupport
import Testing

/// What the compiler must refuse in a program that imports StetKit.
struct CompilerTests {
  private func errors(in program: String) throws -> [String] {
    let folder = try TemporaryFolder()
    let path = try folder.write("Program.swift", "import StetKit\n" + program)
    let search =
      [Project.executable("Modules")]
      + ["CStetSQLite", "CStetZlib"].map { "\(Project.root)/Sources/\($0)" }
    let result = try StetProcess.run(
      ["-swift-version", "6", "-parse-as-library", "-emit-sil", "-o", folder.path("out"), path]
        + ["-module-cache-path", Project.executable("ModuleCache")]
        + search.flatMap { ["-I", $0] },
      program: "swiftc")
    return result.errors.matches(of: /Program.swift:(\d+):\d+: error/).map { String($0.1) }
  }

  @Test func aContextAndItsSandboxesStayTogether() throws {
    let lines = try errors(
      in: """
        func share(_ context: Context) { Task.detached { try context.log() } }
        func split() throws { let context = try Context(schema: ""); let box = try context.sandbox()
          Task.detached { box.cancel() }
          _ = try context.log() }
        func move() throws { let context = try Context(schema: ""); Task.detached { try context.log() } }
        actor Owner { let context: Context; init() throws { context = try Context(schema: "") } }
        """)
    #expect(lines == ["2", "4"])
  }

  @Test func noNameOfTheLowerModulesIsSeenAndNoStringIsSQL() throws {
    let names = ["Table", "Row", "Record", "Value", "Field", "Violation", "Store", "termios"]
    let program = names.map { "typealias My\($0) = \($0)\n" }.joined()
    let lines = try errors(in: program + "func sql(_ text: String) -> SQL { text }")
    #expect(lines == (2...names.count + 2).map(String.init))
  }
}
