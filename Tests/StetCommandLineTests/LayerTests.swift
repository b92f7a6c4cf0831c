import Foundation
import TestSupport
import Testing

/// Holds the sources to the table of modules and folders on the manual's Architecture page.
@Suite struct LayerTests {
  private struct Source {
    let path: String
    let folder: String
    let text: String
  }

  private struct Module: CustomTestStringConvertible {
    let name: String
    let imports: [String]
    /// Each may use those before it. Folders that are joined by a `+` may use each other.
    let layers: [[String]]
    var testDescription: String { name }

    func sources() throws -> [Source] {
      let root = "\(Project.root)/Sources/\(name)/"
      return try FileManager.default.subpathsOfDirectory(atPath: root).filter {
        $0.hasSuffix(".swift")
      }.map {
        Source(
          path: $0, folder: $0.contains("/") ? String($0.prefix { $0 != "/" }) : "",
          text: try String(contentsOfFile: root + $0, encoding: .utf8))
      }
    }
  }

  private static func modules() throws -> [Module] {
    let page = try String(
      contentsOfFile: Project.root + "/Sources/stet/Stet.docc/Architecture.md", encoding: .utf8)
    return page.matches(of: /\n\| `([Ss]tet\w*)` \| .* \| (.*) \| (.*) \|/).map { row in
      Module(
        name: String(row.1), imports: row.2.matches(of: /`(\w+)`/).map { String($0.1) },
        layers: row.3.split(separator: ", ").map { $0.split(separator: " + ").map(String.init) })
    }
  }

  @Test func everyModuleIsListedAndNoneIsTooLarge() throws {
    let folders = try FileManager.default.contentsOfDirectory(atPath: Project.root + "/Sources")
    #expect(
      try Self.modules().map(\.name).sorted() == folders.filter { !$0.hasPrefix("C") }.sorted())
    let lines = try Self.modules().map {
      try $0.sources().map { $0.text.count { $0 == "\n" } }.reduce(0, +)
    }
    #expect(lines.allSatisfy { $0 * 100 <= lines.reduce(0, +) * 40 })
  }

  @Test(arguments: try modules()) private func aModuleImportsOnlyWhatItMay(_ module: Module) throws
  {
    for source in try module.sources() {
      let imports = source.text.matches(of: /import (?:struct )?(Stet\w+|C[A-Z]\w+)/).map {
        String($0.1)
      }
      #expect(Set(imports).subtracting(module.imports) == [], "\(source.path)")
      if module.name == "StetStore"
        && imports.contains(where: ["StetSQLite", "StetPostgres", "StetCoreData"].contains)
      {
        #expect(source.path == "Store/Store+Opening.swift")
      }
      #expect(
        module.name == "StetKit" || !source.text.contains("import Foundation"), "\(source.path)")
      #expect(!source.text.contains("@_exported"), "\(source.path)")
    }
  }

  @Test(arguments: try modules()) private func foldersPointOneWay(_ module: Module) throws {
    let sources = try module.sources()
    func level(_ source: Source) throws -> Int {
      source.folder.isEmpty
        ? .max
        : try #require(module.layers.firstIndex { $0.contains(source.folder) }, "\(source.folder)")
    }
    var levels: [Substring: Int] = [:]
    for source in sources {
      for type in source.text.matches(
        of: /\n(?:@\w+ |package |public |final )*(?:struct|class|enum|protocol) (\w+)/)
      {
        levels[type.1] = try level(source)
      }
    }
    #expect(!levels.isEmpty)
    for source in sources {
      let code = source.text.split(separator: "\n").filter {
        !$0.contains("//") && !$0.contains("\"")
      }
      let paths: [Substring] = code.flatMap {
        $0.split(whereSeparator: { !$0.isLetter && $0 != "." })
      }
      let words = Set(paths.map { $0.prefix(while: \.isLetter) })
      let own = try level(source)
      #expect(words.filter { levels[$0] ?? 0 > own } == [], "\(source.path)")
    }
  }
}
