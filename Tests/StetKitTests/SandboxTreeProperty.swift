import StetKit
import TestSupport
import Testing

/// Random work in a tree of sandboxes, against dictionaries that are merged by hand.
struct SandboxTreeProperty {
  /// A field of a part.
  private struct Place: Hashable {
    let part: Key<Part>
    let isStock: Bool
  }

  private final class Twin {
    let sandbox: Sandbox
    let parent: Twin?
    var own: [Place: Int] = [:]
    var lineage: [Twin] { (parent?.lineage ?? []) + [self] }

    init(_ sandbox: Sandbox, parent: Twin?) {
      (self.sandbox, self.parent) = (sandbox, parent)
    }
  }

  @Test(arguments: 0..<30) func everySandboxSeesItsOwnWorkOverItsParents(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    let shop = try Shop(options: Context.Options(keepsHistory: false))
    let saved = places(of: try shop.context.fetch(Part.self))
    let root = Twin(try shop.context.sandbox(), parent: nil)
    var twins = [root]
    func expected(in twin: Twin) -> [Place: Int] {
      twin.lineage.reduce(saved) { $0.merging($1.own) { $1 } }
    }
    for step in 1...60 {
      let twin = try #require(twins.randomElement(using: &random))
      // Settling for mine is what the dictionaries do.
      for ancestor in twin.lineage { try ancestor.sandbox.resolve(.mine) }
      let parts = try twin.sandbox.fetch(Part.self, orderBy: "name")
      #expect(places(of: parts) == expected(in: twin))
      let key = try #require(parts.randomElement(using: &random)?.id)
      switch Int.random(in: 0..<10, using: &random) {
      case 0...1: twins.append(Twin(try twin.sandbox.sandbox(), parent: twin))
      case 2:
        let key = try twin.sandbox.add(Part(name: "part \(step)", inStock: 1000))
        twin.own.merge(places(of: [Part(id: key, name: "", inStock: 1000)])) { $1 }
      case 3 where twin !== root: twin.sandbox.cancel()
      case 4...5 where twin !== root:
        try twin.sandbox.done()
        twin.parent?.own.merge(twin.own) { $1 }
      case 6...7:
        try twin.sandbox.edit(key) { $0.inStock = 1000 + step }
        twin.own[Place(part: key, isStock: true)] = 1000 + step
      default:
        try twin.sandbox.edit(key) { $0.reserved = -step }
        twin.own[Place(part: key, isStock: false)] = -step
      }
      twins.removeAll { !$0.sandbox.isOpen }
    }
    let save = try root.sandbox.done()
    let wanted = expected(in: root).map { place, value in
      (Place(part: save?.key(for: place.part) ?? place.part, isStock: place.isStock), value)
    }
    #expect(try places(of: shop.context.fetch(Part.self)) == Dictionary(wanted) { $1 })
  }

  private func places(of parts: [Part]) -> [Place: Int] {
    parts.reduce(into: [:]) { places, part in
      guard let key = part.id else { return }
      places[Place(part: key, isStock: true)] = part.inStock
      places[Place(part: key, isStock: false)] = part.reserved
    }
  }
}
