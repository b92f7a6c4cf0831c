import StetDrafts
import StetEngine
import Testing

struct FieldKindTests {
  private func kind(
    _ name: String, _ type: String, default sql: String? = nil, _ values: Value...
  ) -> FieldKind {
    FieldKind.infer(
      name: name, declaredType: type, affinity: Affinity(declaredType: type), defaultSQL: sql,
      sample: { Sample(values.map { Record([$0]) }) })
  }

  private func style(_ kind: FieldKind) -> String? {
    guard case .date(let form) = kind else { return nil }
    return form.style?.description
  }

  @Test func numbersRevealTheirUnit() {
    #expect(kind("at", "INTEGER", .integer(1_767_225_600_000)) == .date(.unixMilliseconds))
    #expect(kind("createdAt", "INT", .integer(0), .integer(1_767_225_600)) == .date(.unixSeconds))
    #expect(
      kind("last_seen", "BIGINT", .integer(1_767_225_600_000_000)) == .date(.unixMicroseconds))
    #expect(kind("ts", "REAL", .real(1_767_225_600.25)) == .date(.unixFractionalSeconds))
    #expect(kind("x", "DATETIME", .real(2_461_041.5)) == .date(.julianDay))
    #expect(kind("ZTIMESTAMP", "TIMESTAMP", .real(788_918_400.5)) == .date(.coreData))
  }

  @Test func anEmptyColumnIsJudgedByItsDeclaration() {
    #expect(kind("x", "INTEGER", default: "(unixepoch())") == .date(.unixSeconds))
    #expect(kind("x", "INT", default: "strftime('%s', 'now') * 1000") == .date(.unixMilliseconds))
    #expect(kind("x", "REAL", default: "julianday('now')") == .date(.julianDay))
    #expect(kind("created_at_ms", "INTEGER") == .date(.unixMilliseconds))
    #expect(kind("created_at", "INTEGER") == .date(.unknownUnit))
    #expect(style(kind("x", "DATE")) == "YYYY-MM-DD")
    #expect(style(kind("x", "TEXT", default: "CURRENT_TIMESTAMP")) == "YYYY-MM-DD HH:MM:SS")
    #expect(
      style(kind("x", "TEXT", default: "strftime('%Y-%m-%dT%H:%M:%fZ')"))
        == "YYYY-MM-DDTHH:MM:SS.SSSZ")
    #expect(kind("x", "TEXT", default: "'date(s)'") == .text)
  }

  @Test(arguments: [
    "id", "update_count", "time_minutes", "prep_time_minutes", "release_year", "created_by",
    "date_id", "phone", "Milliseconds", "lat", "format", "sales_to_date", "last_ip",
  ])
  func quantitiesStayNumbers(name: String) {
    #expect(kind(name, "INTEGER") == .integer)
    #expect(kind(name, "INTEGER", .integer(1_767_225_600)) == .integer)
  }

  @Test func aVagueNameNeedsRecentTimes() {
    #expect(kind("time", "INTEGER", .integer(45)) == .integer)
    #expect(kind("deleted", "INTEGER", .integer(0), .integer(1)) == .integer)
    #expect(kind("time", "INTEGER", .integer(1_767_225_600), .integer(45)) == .integer)
  }

  @Test func textFollowsTheCommonestLayout() {
    let zoned = Value("2026-01-01T10:00:00.123+02:00")
    #expect(
      style(kind("x", "TEXT", zoned, Value("2026-01-01"), zoned))
        == "YYYY-MM-DDTHH:MM:SS.SSS+02:00")
    #expect(kind("note", "TEXT", zoned, Value("soon")) == .text)
    #expect(kind("date", "TEXT", Value("spring")) == .text)
    #expect(kind("x", "DATETIME", Value("03/04/2026")) == .date(.foreignText))
  }

  @Test func declaredTypesWithNumericAffinity() {
    #expect(kind("x", "STRING", .integer(1)) == .text)
    #expect(kind("x", "UUID") == .text)
    #expect(kind("x", "UUID", .blob(Array(0..<16))) == .uuid)
    #expect(kind("x", "DECIMAL(10,2)") == .numeric)
    #expect(kind("x", "BOOLEAN", .integer(1)) == .boolean)
    #expect(kind("x", "BOOLEAN", Value("t")) == .text)
  }
}
