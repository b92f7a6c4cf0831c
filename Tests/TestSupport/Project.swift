import Foundation

/// Where the checkout and what was built from it are.
package enum Project {
  package static let root: String =
    URL(fileURLWithPath: #filePath)
    .deletingLastPathComponent().deletingLastPathComponent().deletingLastPathComponent().path

  /// The folder of public test files beside the checkout, if it is there.
  package static let shared: String? = {
    let path = URL(fileURLWithPath: root).deletingLastPathComponent().path + "/shared"
    return FileManager.default.fileExists(atPath: path + "/databases") ? path : nil
  }()

  package static let stet: String = executable("stet")

  /// Root is bound by permissions only once it has given up its capabilities.
  package static let unprivilegedStet: [String] =
    (geteuid() == 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : []) + [stet]

  /// An executable target of the package, built beside the running tests.
  package static func executable(_ name: String) -> String {
    let bundle = Bundle(for: TemporaryFolder.self).bundleURL
    let folder = bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
    return folder.appendingPathComponent(name).path
  }
}
