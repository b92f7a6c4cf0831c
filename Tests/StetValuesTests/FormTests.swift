import StetDrafts
import StetValues
import Testing

struct FormTests {
  private func form(
    _ name: String, _ type: String, default sql: String? = nil, _ values: Value...
  ) -> Form {
    ColumnEvidence(
      name: name, declaredType: type, affinity: Affinity(declaredType: type), defaultSQL: sql
    )
    .form { Sample(values.map { Record([$0]) }) }
  }

  private func date(_ storage: DateForm.Storage) -> Form { .date(DateForm(storage)) }

  private func style(_ form: Form) -> String? {
    form.date?.style?.description
  }

  @Test func numbersRevealTheirUnit() {
    #expect(form("at", "INTEGER", .integer(1_767_225_600_000)) == date(.count(.unixMilliseconds)))
    #expect(
      form("createdAt", "INT", .integer(0), .integer(1_767_225_600)) == date(.count(.unixSeconds)))
    #expect(
      form("last_seen", "BIGINT", .integer(1_767_225_600_000_000))
        == date(.count(.unixMicroseconds)))
    #expect(form("ts", "REAL", .real(1_767_225_600.25)) == date(.measure(.unixSeconds)))
    #expect(form("x", "DATETIME", .real(2_461_041.5)) == date(.measure(.julianDay)))
    #expect(form("ZTIMESTAMP", "TIMESTAMP", .real(788_918_400.5)) == .date(.coreData))
  }

  @Test func anEmptyColumnIsJudgedByItsDeclaration() {
    #expect(form("x", "INTEGER", default: "(unixepoch())") == date(.count(.unixSeconds)))
    #expect(
      form("x", "INT", default: "strftime('%s', 'now') * 1000") == date(.count(.unixMilliseconds)))
    #expect(form("x", "REAL", default: "julianday('now')") == date(.measure(.julianDay)))
    #expect(form("created_at_ms", "INTEGER") == date(.count(.unixMilliseconds)))
    #expect(form("created_at", "INTEGER") == date(.undecided(Readings())))
    #expect(style(form("x", "DATE")) == "YYYY-MM-DD")
    #expect(style(form("x", "TEXT", default: "CURRENT_TIMESTAMP")) == "YYYY-MM-DD HH:MM:SS")
    #expect(
      style(form("x", "TEXT", default: "strftime('%Y-%m-%dT%H:%M:%fZ')"))
        == "YYYY-MM-DDTHH:MM:SS.SSSZ")
    #expect(form("x", "TEXT", default: "'date(s)'") == .text)
  }

  @Test(arguments: [
    "id", "update_count", "time_minutes", "prep_time_minutes", "release_year", "created_by",
    "date_id", "phone", "Milliseconds", "lat", "format", "sales_to_date", "last_ip",
  ])
  func quantitiesStayNumbers(name: String) {
    #expect(form(name, "INTEGER") == .integer)
    #expect(form(name, "INTEGER", .integer(1_767_225_600)) == .integer)
  }

  @Test func aVagueNameNeedsRecentTimes() {
    #expect(form("time", "INTEGER", .integer(45)) == .integer)
    #expect(form("deleted", "INTEGER", .integer(0), .integer(1)) == .integer)
    #expect(form("time", "INTEGER", .integer(1_767_225_600), .integer(45)) == .integer)
  }

  @Test func textFollowsTheCommonestLayout() {
    let zoned = Value("2026-01-01T10:00:00.123+02:00")
    #expect(
      style(form("x", "TEXT", zoned, Value("2026-01-01"), zoned))
        == "YYYY-MM-DDTHH:MM:SS.SSS+02:00")
    #expect(form("note", "TEXT", zoned, Value("soon")) == .text)
    #expect(form("date", "TEXT", Value("spring")) == .text)
    #expect(form("x", "DATETIME", Value("03/04/2026")) == date(.foreignText))
  }

  @Test func declaredTypesWithNumericAffinity() {
    #expect(form("x", "STRING", .integer(1)) == .text)
    #expect(form("x", "UUID") == .text)
    #expect(form("x", "UUID", .blob(Array(0..<16))) == .uuid(.rfc))
    #expect(form("x", "DECIMAL(10,2)") == .numeric)
    #expect(form("x", "BOOLEAN", .integer(1)) == .boolean(.numbers))
    #expect(form("x", "BOOLEAN", Value("t")).boolean?.value(for: false) == Value("f"))
  }
}
