import StetSQL
import Testing

@Suite struct ParameterMarkerTests {
  /// No engine has a parameter 0, and without its digit it would be the next one.
  @Test func aMarkerNumberedZeroStaysWhole() {
    let named = TokenReader(.sqlite).naming(markersIn: "select ?0,?2,?") { ":p\($0)" }
    #expect(named.sql == "select ?0, :p2, :p3")
    #expect(named.count == 3)
  }
}
