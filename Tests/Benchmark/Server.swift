import Foundation

/// The PostgreSQL server that `Tests/Scripts/with-postgres` has started.
struct Server {
  let psql: String
  private let host: String
  private let workbench: Workbench

  init(in workbench: Workbench) throws {
    let environment = ProcessInfo.processInfo.environment
    guard let host = environment["STET_TEST_SERVER"], let psql = environment["STET_TEST_PSQL"]
    else {
      throw ProcessFailure(description: "no server is running; start this with Tests/Benchmark/run")
    }
    self.host = host
    self.psql = psql
    self.workbench = workbench
  }

  func uri(_ database: String, as role: String = "clerk") -> String {
    "postgres:///\(database)?host=\(host)&port=5432&user=\(role)"
  }

  /// As the owner of the tables.
  func execute(_ sql: String, in database: String) throws {
    try workbench.run(
      [psql, "-XAtq", "-v", "ON_ERROR_STOP=1", uri(database, as: "owner")], input: sql)
  }

  func value(of query: String, in database: String) throws -> String {
    try execute("\(query) \\g value", in: database)
    return String(try workbench.folder.read("value").dropLast())
  }

  /// It also removes stet's history, and leaves nothing to be written to the disk.
  func recreate(_ database: String, with options: String = "", as sql: String) throws {
    try execute(
      "SET client_min_messages = error; DROP DATABASE IF EXISTS \(database); CREATE DATABASE \(database) \(options)",
      in: "postgres")
    try execute(sql, in: database)
    try workbench.run(["sh", "-c", "rm -f history*; sync"], input: "")
  }
}
