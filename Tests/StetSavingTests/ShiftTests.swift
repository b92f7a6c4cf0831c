import StetDrafts
import Testing

@testable import StetSaving

@Suite struct ShiftTests {
  private func cancelOut(_ values: Value...) -> Bool {
    stride(from: 0, to: values.count, by: 2).map { Shift(from: values[$0], to: values[$0 + 1]) }
      .cancelOut
  }

  @Test func integersAndDecimalsAreExact() {
    #expect(cancelOut(.integer(100), .integer(150), .integer(170), .integer(120)))
    #expect(!cancelOut(.integer(.max - 1), .integer(.max), .integer(.max), .integer(.max - 2)))
    #expect(cancelOut(Value("0.10"), Value("0.30"), Value("1.1"), Value("0.9")))
    #expect(cancelOut(Value("-0.50"), Value("0.75"), .integer(1), Value("-0.25")))
    #expect(!cancelOut(Value("9007199254740993.01"), Value("9007199254740993.02")))
    #expect(cancelOut(.null, Value("$1,000.50"), Value("$1,001.00"), Value("$0.50")))
  }

  @Test func realsMayBeOffByTheirRounding() {
    #expect(cancelOut(.real(0.1), .real(0.1 + 0.2), .real(0.7), .real(0.7 - 0.2)))
    #expect(!cancelOut(.real(0.1), .real(0.3), .real(0.7), .real(0.5001)))
  }

  @Test func otherValuesNeverDo() {
    #expect(!cancelOut(Value("a"), Value("b"), Value("b"), Value("a")))
    #expect(!cancelOut(Value(""), Value("-"), Value("."), .blob([1])))
  }
}
