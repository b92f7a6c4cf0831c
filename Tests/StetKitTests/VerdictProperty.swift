import StetKit
import TestSupport
import Testing

/// `canSave` and live lists follow the rows that change, and a child catches up on only those. Here they are
/// compared with a look at everything, and in the end with the save itself.
struct VerdictProperty {
  @Test(arguments: Dice.seeds(count: 40)) func shortcutsAgreeWithTheLongWay(seed: Int) throws {
    let (dice, kitchen) = (Dice(seed: seed), try Kitchen())
    let outer = try kitchen.context.sandbox()
    let inner = try outer.sandbox()
    let lists = try [outer, inner].map { try $0.live(Cook.self) }
    var story: [String] = []
    for _ in 0..<14 {
      let sandbox = dice.pick(from: [outer, inner])
      story.append((sandbox === outer ? "outer " : "inner ") + (try change(sandbox, dice)))
      guard dice.oneIn(2) else { continue }
      for (sandbox, list) in zip([outer, inner], lists) {
        let canSave = sandbox.canSave
        let isSound = try sandbox.conflicts().isEmpty && sandbox.violations().isEmpty
        #expect(try canSave == (isSound && !sandbox.changes().isEmpty), "\(story)")
        #expect(try list.models == sandbox.fetch(Cook.self), "\(story)")
      }
    }
    guard inner.canSave, outer.canSave || !outer.hasChanges else { return }
    #expect(throws: Never.self, "\(story)") {
      try inner.done()
      try outer.done()
    }
  }

  private func change(_ sandbox: Sandbox, _ dice: Dice) throws -> String {
    let title = dice.pick("Soup", "Tea", "Pie", "Jam", "Bun", "Fig", "Ham", "Egg", "")
    guard
      let dish = try ([nil] + sandbox.fetch(Dish.self).map(\.id)).suffix(dice.number(1...3)).first
        ?? nil
    else { return "\(try sandbox.add(Dish(title: title))) \(title)" }
    switch dice.number(0...8) {
    case 0, 1: return "add \(try sandbox.add(Dish(title: title))) \(title)"
    case 2, 3: return "stage \(try sandbox.add(Stage(dish: dish, text: title))) of \(dish) \(title)"
    case 4:
      try sandbox.edit(dish) { $0.title = title }
      return "rename \(dish) \(title)"
    case 5:
      try sandbox.delete(dish)
      return "delete \(dish)"
    case 6: return "cook \(try sandbox.add(Cook(name: title)))"
    case 7:
      try sandbox.resolve(.theirs)
      return "resolve"
    default: return "undo \(try sandbox.undo())"
    }
  }
}
