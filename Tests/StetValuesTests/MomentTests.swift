import Foundation
import StetValues
import TestSupport
import Testing

struct MomentTests {
  @Test func calendarAgreesWithTheCLibrary() throws {
    var random = SeededGenerator(seed: 1)
    for _ in 0..<2000 {
      var seconds = time_t.random(in: -62_167_219_200..<253_402_300_800, using: &random)
      var parts = tm()
      gmtime_r(&seconds, &parts)
      let expected = String(
        format: "%04d-%02d-%02d %02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1,
        parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec)
      let moment = Moment(unixMicroseconds: Int64(seconds) * 1_000_000)
      try #require(moment.description == expected)
      try #require(Moment(iso: expected) == moment)
    }
  }

  @Test(arguments: [
    "2026-03-01T14:30:00+02:00", "2026-03-01 12:30", "2026-03-01t12:30:00.000z",
    "2026-03-01 07:00:00 -0530", "2026-03-01 13:30:00+01", "2026-03-01 12:30:00 UTC",
  ])
  func zonesAreTakenOff(text: String) {
    #expect(Moment(iso: text)?.description == "2026-03-01 12:30:00")
  }

  @Test(arguments: [
    "", "2026", "2026-02-29", "1900-02-29", "2026-04-31", "2026-13-01", "2026-00-10",
    "2026-03-01 24:00", "2026-03-01 12:60", "2026-03-01 12", "2026-03-01 12:30:00.",
    "2026-03-01 12:30 pm", "2026-03-01 12:30+25:00", "2026-03-01x", "2026-03-01 12:30 ",
  ])
  func impossibleTimesAreNotRead(text: String) {
    #expect(Moment(iso: text) == nil)
  }
}
