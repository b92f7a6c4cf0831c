import Foundation
import TestSupport

typealias Key = PseudoTerminal.Key

extension PseudoTerminal {
  /// A query that never ends by itself.
  static let endlessQuery: String =
    "select count(*) from (with recursive n(i) as (select 1 union all select i from n) "
    + "select i from n)"

  /// stet at its first prompt, on a store that has the one table `item` or on the sample.
  static func atPrompt(
    _ arguments: [String] = [], environment: [String: String] = [:], home: TemporaryFolder? = nil,
    columns: UInt16 = 80
  ) throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(
      arguments, environment: environment, home: home, columns: columns)
    try terminal.wait(for: "item> ")
    return terminal
  }

  /// Leaves person 1 of the sample renamed to Grace, unsaved.
  func startDraft() throws {
    try enter("edit person 1", until: "person[1]> ")
    try enter("set name Grace", until: "person[1*]> ")
  }
}

extension TemporaryFolder {
  /// Makes `shop.db`, whose `item` rows are numbered from 1 and named `item 1` and so on.
  @discardableResult
  func makeShop(rows: Int = 3) throws -> PlainDatabase {
    try PlainDatabase(
      path("shop.db"),
      """
      CREATE TABLE item(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, qty INTEGER);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < \(rows))
      INSERT INTO item SELECT i, 'item ' || i, 10 FROM n;
      """)
  }
}
