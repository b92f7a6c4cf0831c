import TestSupport
import Testing

@testable import StetSaving

@Suite struct DependenciesTests {
  @Test func rowsThatWaitForEachOtherAreOneUnit() {
    var dependencies = Dependencies(rowCount: 4)
    dependencies.require(2, before: 0)
    dependencies.require(1, before: 3)
    dependencies.require(3, before: 1)
    let units = dependencies.units(keeping: [0, 1, 2, 3])
    #expect(units.map(\.rows) == [[2], [0], [1, 3]] && units.map(\.round) == [0, 1, 0])
  }

  @Test func aChainAsLongAsATableNeedsNoStack() {
    let count = 200_000
    var dependencies = Dependencies(rowCount: count)
    for row in 1..<count { dependencies.require(row, before: row - 1, orInSameRound: true) }
    let units = dependencies.units(keeping: Array(0..<count))
    #expect(units.flatMap(\.rows) == (0..<count).reversed() && units.allSatisfy { $0.round == 0 })
  }

  @Test(arguments: 0..<50) func unitsAreJustTheCirclesAndKeepEveryWait(seed: Int) {
    var random = SeededGenerator(seed: seed)
    let rows = 0..<Int.random(in: 2...9, using: &random)
    var dependencies = Dependencies(rowCount: rows.count)
    var precedes = rows.map { first in rows.map { second in first == second } }
    for _ in 0..<Int.random(in: 0...12, using: &random) {
      let earlier = Int.random(in: rows, using: &random)
      let later = Int.random(in: rows, using: &random)
      dependencies.require(earlier, before: later)
      precedes[earlier][later] = true
    }
    for via in rows {
      for first in rows where precedes[first][via] {
        for second in rows where precedes[via][second] { precedes[first][second] = true }
      }
    }

    let units = dependencies.units(keeping: Array(rows))
    #expect(units.flatMap(\.rows).sorted() == Array(rows))
    let places = rows.map { row in units.firstIndex { $0.rows.contains(row) } ?? 0 }
    for first in rows {
      for second in rows {
        let isCircle = precedes[first][second] && precedes[second][first]
        #expect((places[first] == places[second]) == isCircle)
        guard precedes[first][second], !isCircle else { continue }
        #expect(places[first] < places[second])
        #expect(units[places[first]].round < units[places[second]].round)
      }
    }
  }
}
