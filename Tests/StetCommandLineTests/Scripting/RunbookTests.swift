import TestSupport
import Testing

struct RunbookTests {
  private let shop: Workbench

  init() throws { shop = try Workbench.shop() }

  @Test(arguments: [
    ("9.50", "total = :v", 1), ("19.00", "total * 2 = :v", 1), ("10.0", "max(total, :v) = 10", 2),
    ("1", "substr(id, 2) = :v", 1),
    ("2", "customer in (:v, 7)", 1), ("null", "nullif(customer, 1) is :v", 2),
    ("true", "(total > 5) = :v", 2), ("'10'", "typeof(:v) = 'text'", 3),
  ])
  func digitsAreTextOrANumberAsTheOtherSideIs(value: String, condition: String, count: Int) throws {
    #expect(try shop.accept("param v \(value)", "count orders where \(condition)") == "\(count)\n")
  }

  @Test func aParameterIsComparedInTheColumnsForm() throws {
    let bench = try Workbench(
      "CREATE TABLE t(uuid BLOB PRIMARY KEY, created_at INTEGER); INSERT INTO t VALUES (x'6F9619FF8B864011B42D00C04FC964FF', 1772375400000)"
    )
    try bench.accept(
      "param id", "param day 2026-03-01",
      "expect 1 row in t where uuid = :id and created_at > :day", "edit :id", "set created_at :day",
      "done",
      flags: ["--set=id=6f9619ff-8b86-4011-b42d-00c04fc964ff"])
    #expect(try bench.rows("SELECT created_at FROM t") == ["1772323200000"])
  }

  @Test(arguments: ["ok = :v", "ok is :v", "ok is not :w", "ok in (:v)"])
  func aTruthIsComparedInTheColumnsWords(condition: String) throws {
    let bench = try Workbench(
      "CREATE TABLE t(ok BOOLEAN); INSERT INTO t VALUES ('t'), ('t'), ('f')")
    #expect(try bench.accept("param v true", "param w FALSE", "count where \(condition)") == "2\n")
  }

  @Test(arguments: [["--set", "id"], ["--set", "a b=1"], ["--set", "a=1", "--set", "A=2"]])
  func aMalformedValueIsABadArgument(flags: [String]) throws {
    #expect(try shop.run("count tag", flags: flags).status == 2)
  }
}
