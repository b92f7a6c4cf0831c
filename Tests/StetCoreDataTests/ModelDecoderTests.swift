import StetDrafts
import TestSupport
import Testing

@testable import StetCoreData

@Suite struct ModelDecoderTests {
  private func decoded(_ properties: Archived...) throws -> ObjectModel.Entity {
    let cache = Archived.model([.entity("Thing", properties)]).archive.deflated
    return try #require(ObjectModel(cache: cache).entities.first)
  }

  private func refusal(of archive: [UInt8]) -> String? {
    #expect(throws: Refusal.self) { try ObjectModel(archive: archive) }?.description
  }

  private func refusal(of properties: Archived...) -> String? {
    refusal(of: Archived.model([.entity("Thing", properties)]).archive)
  }

  @Test func subentitiesKeepOnlyTheirOwnProperties() throws {
    let entities = try ObjectModel(cache: ClubStore.model().archive.deflated).entities
    #expect(entities[0].name == "Animal" && entities[0].isAbstract)
    #expect(
      entities[0].relationships == [
        .init(name: "keeper", destination: "Person", inverse: "pets", maximumCount: 1),
        .init(name: "toys", destination: "Toy", deleteRule: .cascade),
      ])
    let value = ObjectModel.Attribute(name: "value", type: .int32, isOptional: true)
    #expect(entities[1] == .init(name: "Cat", parent: "Animal", attributes: [value]))
  }

  @Test func transientAndFetchedPropertiesAreLeftOut() throws {
    let entity = try decoded(
      .attribute("größe", 500), .attribute("cache", 0).with("NSIsTransient", .flag(true)),
      Archived("NSFetchedPropertyDescription", ["NSPropertyName": .text("recent")]))
    #expect(entity == .init(name: "Thing", attributes: [.init(name: "größe", type: .double)]))
  }

  @Test func compositesAreFlattenedAndPassOnBeingOptional() throws {
    let place = Archived.composite("place", [.attribute("x", 500)]).optional
    let entity = try decoded(.composite("trip", [place, .attribute("days", 100)]))
    #expect(
      entity.attributes == [
        .init(name: "trip.days", type: .int16),
        .init(name: "trip.place.x", type: .double, isOptional: true),
      ])
  }

  @Test func defaultsAreReadAsTheStoreHoldsThem() throws {
    let decimal: [String: Archived.Member] = [
      "NS.mantissa": .data([0xE2, 0x04, 0xFF, 0xFF]), "NS.length": .integer(1),
      "NS.exponent": .integer(-3), "NS.negative": .flag(true), "NS.mantissa.bo": .integer(1),
    ]
    let entity = try decoded(
      .attribute("a", 300).defaulting(to: .integer(-5)),
      .attribute("b", 800).defaulting(to: .flag(true)),
      .attribute("c", 700).defaulting(to: .text("naïve")),
      .attribute("d", 900).defaulting(to: .object(Archived("NSDate", ["NS.time": .real(1.5)]))),
      .attribute("e", 400).defaulting(to: .object(Archived("NSDecimalNumberPlaceholder", decimal))),
      .attribute("f", 1100).defaulting(to: .data(Array(1...16))),
      .attribute("g", 1800).defaulting(to: .text("encoded by the app")))
    #expect(
      entity.attributes.map(\.defaultValue) == [
        .integer(-5), .integer(1), Value("naïve"), .real(1.5), .real(-1.25), .null, .null,
      ])
  }

  @Test func onlyBoundsThatMustAllHoldAreKept() throws {
    func compound(_ type: Int64, _ parts: Archived...) -> Archived {
      Archived(
        "NSCompoundPredicate",
        ["NSCompoundPredicateType": .integer(type), "NSSubpredicates": Archived.array(parts)])
    }
    let entity = try decoded(
      .attribute("title", 700).validated(
        by: compound(1, .comparison("length", 3, 2), .comparison("other", 1, 9)),
        compound(2, .comparison("length", 1, 5)), .comparison(nil, 6, 0)))
    #expect(
      entity.attributes.first?.bounds == [
        .init(isOnLength: true, comparison: .atLeast, limit: .integer(2))
      ])
  }

  @Test func cyclesAreRefused() {
    let proxy = Archived("_NSPropertyDescriptionProxy")
    #expect(
      refusal(of: proxy.with("NSUnderlyingProperty", .object(proxy)))
        == "an inherited property stands for itself")
    let nest = Archived.composite("nest", [])
    #expect(
      refusal(of: nest.with("NSElements", Archived.array([nest])))
        == "the composite nest contains itself or nests too deeply")
    let rule = Archived("NSCompoundPredicate", ["NSCompoundPredicateType": .integer(1)])
    rule.members["NSSubpredicates"] = Archived.array([rule])
    #expect(
      refusal(of: .attribute("a", 100).validated(by: rule)) == "a validation rule contains itself")
    let egg = Archived.entity("Egg", [])
    egg.members["NSSuperentity"] = .object(egg)
    #expect(refusal(of: Archived.model([egg]).archive) == "Egg inherits from itself or too deeply")
  }

  @Test func aSmallArchiveOfAHugeTreeIsRefused() {
    var part = Archived.attribute("a", 100)
    for _ in 0..<20 { part = .composite("c", Array(repeating: part, count: 10)) }
    #expect(refusal(of: part) == "it repeats its parts too often")
  }

  @Test func anOversizedArchiveIsRefused() {
    let cache = [UInt8](repeating: 0, count: ObjectModel.archiveByteLimit + 1).deflated
    let refusal = #expect(throws: Refusal.self) { try ObjectModel(cache: cache) }
    #expect(refusal?.description == "it is larger than 8 MiB")
  }

  @Test func whatIsNotUnderstoodIsNamed() {
    let unknown = try? ObjectModel(
      archive: Archived.model([.entity("E", [.attribute("a", 4200)])]).archive)
    #expect(
      unknown?.entities[0].attributes[0].restriction
        == "has attribute type 4200, which stet does not know")
    #expect(refusal(of: .attribute("a\u{1B}", 100)) == "it has no usable NSPropertyName")
    #expect(refusal(of: Archived("NSObject").archive) == "it has no entities")
    #expect(refusal(of: Array("<?xml".utf8)) == "it is not a binary property list")
    let refusal = #expect(throws: Refusal.self) { try ObjectModel(cache: [0xFF]) }
    #expect(refusal?.description == "it is not compressed with DEFLATE")
  }

  @Test func everyTruncationIsRefused() {
    let archive = Archived.model([.entity("Thing", [.attribute("a", 100)])]).archive
    for length in archive.indices { #expect(refusal(of: Array(archive[..<length])) != nil) }
    let cache = archive.deflated
    for length in cache.indices {
      let refusal = #expect(throws: Refusal.self) {
        try ObjectModel(cache: Array(cache[..<length]))
      }
      #expect(refusal?.description == "it is cut short")
    }
  }

  @Test func damagedBytesAreRefusedOrReadButNeverTrap() {
    let archive = Archived.model([.entity("Thing", [.composite("c", [.attribute("a", 100)])])])
      .archive
    var generator = SeededGenerator(seed: 4)
    let refused = (0..<1000).count { _ in
      var damaged = archive
      damaged[.random(in: archive.indices, using: &generator)] = .random(
        in: 0...255, using: &generator)
      return (try? ObjectModel(archive: damaged)) == nil
    }
    #expect((1..<1000).contains(refused))
  }
}
