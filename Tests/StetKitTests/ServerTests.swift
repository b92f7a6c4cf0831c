import Foundation
import StetKit
import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerTests {
  private struct Customer: Model, Equatable {
    static let table = "customer"
    var id: Key<Customer>?
    var name: String
  }

  private enum Status: String, Codable { case open, paid }

  private struct Invoice: Model, Equatable {
    static let table = "billing.invoice"
    var id: Key<Invoice>?
    var customer: Key<Customer>
    var total: Decimal
    var weight: Double
    var issued: Date
    var token: UUID
    var scan: Data?
    var urgent: Bool
    var status: Status
    var extra: [String: Int]
  }

  private struct Seat: Model {
    static let table = "seat"
    var id: Key<Seat>
    var label: String
  }

  @Test func listsAndQuotesAreSpelledForTheServer() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE seat(flight uuid, place int, label text, PRIMARY KEY (flight, place));
      INSERT INTO seat SELECT gen_random_uuid(), n, 'it''s' FROM generate_series(1, 3) n
      """)
    let context = try Context(
      path: database.uri(), options: .init(historyPath: database.folder.path("history")))
    func count(_ condition: SQL) throws -> Int { try context.count(Seat.self, where: condition) }
    let keys = try context.fetch(Seat.self).map(\.id)
    #expect(try count("\(\Seat.id) IN \(Array(keys.prefix(2)))") == 2)
    #expect(try count("\(\Seat.id) IN \([Key<Seat>]())") == 0)
    #expect(try count("\(\Seat.id) NOT IN \([Key<Seat>]())") == 3)
    #expect(try count("place IN \([Int]())") == 0)
    #expect(try count("flight NOT IN (\([UUID]()))") == 3)
    #expect(try count("label = $$it's$$ AND place = \(2)") == 1)
    #expect(refusal { try count("label = $$\("it's")$$") }.contains("inside quotes"))
  }

  @Test func aProgramEditsAServerAsItDoesAFile() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE customer(id serial PRIMARY KEY, name varchar(5) NOT NULL); CREATE SCHEMA billing; CREATE TYPE status AS ENUM ('open', 'paid');
      CREATE TABLE billing.invoice(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, customer int NOT NULL REFERENCES customer, total numeric(30,2),
        weight float8, issued timestamptz, token uuid, scan bytea, urgent bool, status status, extra jsonb)
      """)
    let context = try Context(
      path: database.uri(), options: .init(historyPath: database.folder.path("history")))
    let sandbox = try context.sandbox()
    let total = try #require(Decimal(string: "12345678901234567890.5"))
    var invoice = Invoice(
      customer: try sandbox.add(Customer(name: "Ada")), total: total, weight: 0.1 + 0.2,
      issued: Date(timeIntervalSince1970: 1_772_375_400.25), token: UUID(),
      scan: Data([0, 255]), urgent: true, status: .open, extra: ["b": 1, "a": 2])
    let key = try sandbox.add(invoice)
    #expect(throws: StetError.self) { try sandbox.add(Customer(name: "Too long")) }
    let save = try #require(try sandbox.done())
    (invoice.id, invoice.customer) = (save.key(for: key), Key(1))
    #expect(
      try database.rows("SELECT total, weight, issued, scan, extra FROM billing.invoice") == [
        #"12345678901234567890.50|0.30000000000000004|2026-03-01 14:30:00.25+00|\x00ff|{"a": 2, "b": 1}"#
      ])
    let found = try context.fetch(
      Invoice.self,
      where: """
        \(\Invoice.total) = \(total) AND \(\Invoice.weight) = \(invoice.weight) AND \(\Invoice.issued) = \(invoice.issued) AND \(\Invoice.token) = \(invoice.token)
        AND \(\Invoice.urgent) = \(true) AND \(\Invoice.status) IN \([Status.open]) AND \(\Invoice.scan) = \(invoice.scan) AND \(\Invoice.customer) = \(invoice.customer)
        """, orderBy: "\(\Invoice.issued), \(\Invoice.total)")
    #expect(found == [invoice])

    let second = try context.sandbox()
    var editor = try second.editor(for: Key<Invoice>(1))
    editor.status = .paid
    try second.apply(editor)
    try database.rows("UPDATE billing.invoice SET status = NULL")
    #expect(throws: SaveError.self) { try second.done() }
  }
}
