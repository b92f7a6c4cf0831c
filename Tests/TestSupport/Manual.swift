import Foundation

/// The pages of the DocC catalog.
package enum Manual {
  package static let folder: String = Project.root + "/Sources/stet/Stet.docc/"

  package static var pages: [String] {
    ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).filter {
      $0.hasSuffix(".md")
    }.sorted()
  }

  package static func text(of page: String) throws -> String {
    try String(contentsOfFile: folder + page, encoding: .utf8)
  }

  /// The transcripts on a page, either those on a server or all the others.
  package static func transcripts(in text: String, onServer: Bool) -> [String] {
    text.components(separatedBy: "```console\n").dropFirst().map {
      $0.components(separatedBy: "```")[0]
    }.filter { $0.prefix { $0 != "\n" }.contains("postgres://") == onServer }
  }
}
