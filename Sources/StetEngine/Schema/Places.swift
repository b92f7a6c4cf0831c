/// The numbers that keep an ordered relationship's members in order. Only their order counts.
package enum Places {
  private static let first: Int64 = 2048
  private static let step: Int64 = 1024

  package static func after(_ last: Int64?) -> Int64 {
    last.map { max(min($0, .max - step) + step, 1) } ?? first
  }

  /// Gives each member that has none a place between its neighbours. With no room, all get new ones.
  package static func filling(_ given: [Int64?]) -> [Int64] {
    var places: [Int64] = []
    for (index, place) in given.enumerated() {
      let (low, high) = (places.last ?? 0, given.dropFirst(index + 1).first ?? nil)
      let next = place ?? high.map { low / 2 + $0 / 2 + (low & $0 & 1) } ?? after(places.last)
      guard next > low else { return given.indices.map { first + step * Int64($0) } }
      places.append(next)
    }
    return places
  }
}
