import Foundation

/// An empty folder that is removed with its contents when the last reference to it goes.
package final class TemporaryFolder: Sendable {
  package let root: String

  package init() throws {
    let parent = FileManager.default.temporaryDirectory.resolvingSymlinksInPath()
    root = parent.appendingPathComponent("stet-test-\(UUID().uuidString)").path
    try FileManager.default.createDirectory(atPath: root, withIntermediateDirectories: true)
  }

  deinit {
    try? FileManager.default.removeItem(atPath: root)
  }

  package func path(_ name: String) -> String {
    root + "/" + name
  }

  /// Writes a file, and the folders that lead to it, and returns its path.
  @discardableResult
  package func write(_ name: String, bytes: some Sequence<UInt8>) throws -> String {
    let file = URL(fileURLWithPath: path(name))
    try FileManager.default.createDirectory(
      at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
    try Data(bytes).write(to: file)
    return path(name)
  }

  @discardableResult
  package func write(_ name: String, _ text: String) throws -> String {
    try write(name, bytes: text.utf8)
  }

  /// Makes a writable copy of a file, with its `-wal` file if it has one, and returns its path.
  @discardableResult
  package func copy(_ source: String, as name: String) throws -> String {
    if let log = FileManager.default.contents(atPath: source + "-wal") {
      try write(name + "-wal", bytes: log)
    }
    return try write(name, bytes: Data(contentsOf: URL(fileURLWithPath: source)))
  }

  package func bytes(_ name: String) throws -> [UInt8] {
    Array(try Data(contentsOf: URL(fileURLWithPath: path(name))))
  }

  package func read(_ name: String) throws -> String {
    String(decoding: try bytes(name), as: UTF8.self)
  }

  package func contains(_ name: String) -> Bool {
    FileManager.default.fileExists(atPath: path(name))
  }

  /// The files in a folder and in those under it, by their paths from the root.
  package func files(under folder: String = ".") throws -> [String] {
    try FileManager.default.subpathsOfDirectory(atPath: path(folder)).map { folder + "/" + $0 }
      .filter {
        (try? FileManager.default.attributesOfItem(atPath: path($0))[.type] as? FileAttributeType)
          == .typeRegular
      }.sorted()
  }

  /// The names at the top of the folder, in order.
  package func names() throws -> [String] {
    try FileManager.default.contentsOfDirectory(atPath: root).sorted()
  }
}
