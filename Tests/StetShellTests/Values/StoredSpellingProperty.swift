import StetDrafts
import StetStore
import StetValues
import TestSupport
import Testing

/// stet keeps some values without asking the server. Each must be what the server would have stored.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct StoredSpellingProperty {
  @Test(arguments: [
    "numeric", "numeric(4,2)", "numeric(3)", "numeric(2,2)", "float4", "float8", "date",
    "timestamp", "timestamptz", "timestamptz(2)",
    "timestamp(0)", "varchar(3)", "char(3)", "bool", "uuid",
  ])
  func whatIsKeptIsWhatTheServerStores(type: String) throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id serial PRIMARY KEY, v \(type));
      CREATE FUNCTION stored(typed text) RETURNS text LANGUAGE plpgsql AS $$
      BEGIN RETURN concat((json_populate_record(NULL::t, json_build_object('v', typed))).v); EXCEPTION WHEN OTHERS THEN RETURN 'refused'; END$$
      """)
    var options = Store.Options()
    options.keepsHistory = false
    let store = try Store(path: database.uri(), options: options)
    let (table, dice) = (try store.table(named: "t"), Dice(seed: 15))
    let texts = Set((0..<400).map { _ in Self.text(for: type, dice) }).sorted()
    let expected = try database.rows(texts.map { "SELECT stored('\($0)')" }.joined(separator: ";"))
    store.keepReadingBetweenCalls()
    var keptCount = 0
    for (text, stored) in zip(texts, expected) {
      guard
        let found = try? store.stored([Record([Value(text)])], in: [table.fields[1]], of: table)[0][
          0]
      else { continue }
      keptCount += 1
      #expect(found.string ?? found.mention == stored, "\(text)")
    }
    #expect(keptCount > 1)
  }

  private static func text(for type: String, _ dice: Dice) -> String {
    func digits(_ most: Int) -> String {
      (0..<dice.number(1...most)).map { _ in dice.pick("0", "0", "1", "5", "9") }.joined()
    }
    if type.hasPrefix("time") || type == "date" {
      let time =
        dice.pick(" ", " ", "T")
        + dice.pick("00:00", "14:30:00", "23:59:59", "14:30:00." + digits(7))
      return dice.pick("2026-03-01", "0000-01-01", "0001-01-01", "2024-02-29", "2026-02-29")
        + dice.pick("", time, time, time + "+00", time + "+00", time + "+02", time + "Z")
    }
    if type.contains("char") {
      return (0..<dice.number(0...4)).map { _ in dice.pick("a", " ", "é", "😀") }.joined()
    }
    if type == "bool" { return dice.pick("t", "f", "T", "true", "x", "") }
    if type == "uuid" {
      return dice.pick("6f9619ff", "6F9619FF")
        + dice.pick("-8b86-d011-b42d-", "8b86d011b42d", "-8b86d011-b42d--") + "00c04fc964ff"
    }
    let most = dice.pick(from: [2, 2, 4, 9])
    return dice.pick("", "", "-", "+") + dice.pick(digits(most), digits(most), "0", "")
      + dice.pick("", "." + digits(most), "." + digits(most), ".")
  }
}
