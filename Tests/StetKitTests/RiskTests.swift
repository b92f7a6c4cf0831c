import StetKit
import TestSupport
import Testing

struct RiskTests {
  @Test func aDeleteThatCouldNotBeRevertedStopsUntilThatIsAccepted() throws {
    let shop = try Shop(
      Shop.schema + "; CREATE TRIGGER t AFTER INSERT ON part BEGIN SELECT appsOwn(); END")
    let sandbox = try shop.context.sandbox()
    try sandbox.delete(Shop.bolt)
    let error = #expect(throws: SaveError.self) { try sandbox.done() }
    #expect(error?.description.hasSuffix("done(acceptingRisks: true)") == true)
    #expect(try shop.savedBolt() == ["bolt|10"])
    try sandbox.done(acceptingRisks: true)
    #expect(try shop.savedBolt() == [])
  }
}
