import TestSupport

extension Bench {
  /// This database as the SOURCE of a command.
  var asSource: String { "'\(database.address)'" }
}

extension Backend {
  /// Each engine as the open database, with each as the second one.
  static let pairs: [(here: Backend, there: Backend)] = engines.flatMap { here in
    engines.map { (here, $0) }
  }
}
