import Foundation
import StetKit
import TestSupport
import Testing

struct QueryTests {
  private let shop: Shop

  init() throws {
    shop = try Shop()
  }

  private func names(_ condition: SQL) throws -> [String] {
    try shop.context.fetch(Part.self, where: condition).map(\.name)
  }

  @Test func textIsBoundWhateverItHolds() throws {
    let sandbox = try shop.context.sandbox()
    for name in ["' OR 1 --", "\"; DROP TABLE part", "a\0b", "rowid", "maker", "2026-03-01", ""] {
      #expect(try names("name = \(name)") == [])
      let key = try sandbox.add(Part(name: name))
      #expect(try sandbox.fetch(Part.self, where: "name IN \([name])").map(\.id) == [key])
    }
    #expect(try names("name LIKE \("b%") -- it's a comment\n AND in_stock > -\(-1)") == ["bolt"])
  }

  @Test func orderLimitAndSubqueriesSeePendingRecords() throws {
    let sandbox = try shop.context.sandbox()
    let ace = try sandbox.add(Maker(name: "Ace"))
    try sandbox.add(Part(name: "cog", inStock: 15, maker: ace))
    let most = try sandbox.fetch(Part.self, orderBy: "\(\Part.inStock) DESC", limit: 2)
    #expect(most.map(\.name) == ["nut", "cog"] && most[1].maker == ace)
    let isAce: SQL = "\(\Maker.name) = \("Ace")"
    let condition: SQL = "\(\Part.maker) IN (SELECT \(\Maker.id) FROM maker WHERE \(isAce))"
    #expect(try sandbox.count(Part.self, where: condition) == 1)
    #expect(try sandbox.count(Part.self, where: "maker IN \([ace, Key(1)])") == 3)
    #expect(try sandbox.fetch(Part.self, orderBy: "abs(in_stock - \(19))")[0].name == "nut")
  }

  private struct Entry: Model {
    static let table: String = "entry"
    var id: Key<Entry>
    var at: Date
    var price: Decimal
    var list: [Int]
  }

  @Test(arguments: [false, true]) func textIsOrderedAndComparedAsWhatItHolds(isPending: Bool) throws
  {
    let shop = try Shop(
      """
      CREATE TABLE entry(id INTEGER PRIMARY KEY, at DATETIME, price TEXT, list BLOB, other);
      INSERT INTO entry VALUES (1, '2026-10-25T02:30:00+02:00', '9.50', CAST('[1]' AS BLOB), 0),
        (2, '2026-10-25 01:10:00Z', '10', CAST('[2]' AS BLOB), 0), (3, '2026-10-25 01:10:00.5Z', '100.25', CAST('[3]' AS BLOB), 0),
        (4, '2026-10-25 02:00:00', '2000', CAST('[]' AS BLOB), 0)
      """)
    let scope = try shop.context.sandbox()
    if isPending { try scope.edit(Key<Entry>(4)) { $0.price = 3000 } }
    let (entries, keys) = (
      try scope.fetch(Entry.self, orderBy: \.at), [1, 2, 3, 4] as [Key<Entry>]
    )
    #expect(entries.map(\.id) == keys)
    #expect(
      try scope.fetch(Entry.self, orderBy: "other, \(\Entry.price) DESC").map(\.id)
        == keys.reversed())
    for (place, entry) in entries.enumerated() {
      #expect(
        try scope.count(
          Entry.self, where: "\(\Entry.price) = \(entry.price) AND \(\Entry.list) = \(entry.list)")
          == 1)
      #expect(try scope.count(Entry.self, where: "price < \(entry.price)") == place)
    }
    for name in [#""price""#, "[price]", "`price`"] as [SQL] {
      #expect(try scope.count(Entry.self, where: "\(name) < \(Decimal(11))") == 2)
    }
    #expect(try scope.count(Entry.self, where: "price BETWEEN \(9) AND \(101)") == 3)
  }

  @Test func nilAndEmptyListsMeanWhatTheyDoInSQL() throws {
    let none: String? = nil
    #expect(try names("memo IS \(none)") == ["nut"] && names("memo IS NOT \(none)") == ["bolt"])
    #expect(refusal { try names("memo = \(none)") }.contains("is null"))
    #expect(try names("id IN \([Int]())") == [] && names("id NOT IN \(Set<Int>())").count == 2)
    #expect(try names("/* it's */ id -- none\n NOT IN (\([Int]())) AND id = \(2)") == ["nut"])
    #expect(try names("id IN \(Array(2..<3000))") == ["nut"])
  }

  @Test func whatWouldQuietlyMatchTheWrongRecordsIsRefused() throws {
    #expect(refusal { try names("name = '\("bolt")'") }.contains("inside quotes"))
    #expect(refusal { try names("id > 0 /* \(1) */") }.contains("inside quotes"))
    #expect(refusal { try names("name LIKE '%\("b")%'") }.contains("inside quotes"))
    #expect(
      refusal { try shop.context.fetch(Part.self, orderBy: "\("name") DESC") }.contains(
        "orders nothing"))
    #expect(refusal { try names("in_stock > \(Double.nan)") }.contains("NaN"))
    #expect(refusal { try names("\(\Part.name.count) > 1") }.contains("not a stored"))
    #expect(refusal { try names("nam = 1") }.contains("name"))
    #expect(refusal { try names("1); DELETE FROM part; --") }.hasPrefix("not refused") == false)
    #expect(refusal { try shop.context.fetch(Part.self, limit: -1) }.contains("negative"))
  }
}
