import StetSQL

/// Rewordings that keep the meaning of SQL while its tables are overlays.
extension SQLTokens {
  /// The function that repeats, in the second run, what `random()` or the clock gave in the first.
  static let repeater: String = .randomName(prefix: "repeat")

  var namesCollation: Bool { indices.contains { has("collate", at: $0) } }

  /// An overlay has no index to name. And SQLite would hand it `(a, b) IN …` as `a = …` and `b = …`,
  /// which compare by other affinities, unless a `+` hides the term from the planner.
  var overlayReplacements: [Int: String] {
    var replacements: [Int: String] = [:]
    for index in indices {
      if has("indexed", at: index), has("by", at: index + 1), name(at: index + 2) != nil {
        for part in index...index + 2 { replacements[part] = "" }
      }
      guard has("(", at: index),
        index == 0
          || ["where", "and", "or", "on", "having", "("].contains(where: { has($0, at: index - 1) }),
        case let row = group(openingAt: index), has("in", at: row.upperBound + 1),
        items(in: row).count > 1
      else { continue }
      var last = row.upperBound + 2
      if has(".", at: last + 1) { last += 2 }
      if !has("(", at: last) && has("(", at: last + 1) { last += 1 }
      if has("(", at: last) { last = group(openingAt: last).upperBound }
      guard last < count else { continue }
      replacements[index] = "+(("
      replacements[last] = text(last..<last + 1) + ")"
    }
    return replacements
  }

  /// The calls that can give another result each time: of `random`, and of the clock.
  var changeableCalls: [ClosedRange<Int>] {
    let clocks = ["date", "time", "datetime", "julianday", "unixepoch", "strftime"]
    return indices.compactMap { index in
      if ["current_time", "current_date", "current_timestamp"].contains(where: {
        has($0, at: index)
      }) {
        return index...index
      }
      let isRandom = has("random", at: index) || has("randomblob", at: index)
      guard isRandom || clocks.contains(where: { has($0, at: index) }), has("(", at: index + 1),
        !has("into", at: index - 1)
      else { return nil }
      let arguments = group(openingAt: index + 1)
      let readsNothing = !arguments.contains { [.word, .quotedName].contains(self[$0].kind) }
      return (isRandom || readsNothing) && arguments.upperBound < count
        ? index...arguments.upperBound : nil
    }
  }
}
